use std::fs::File;

use fastrand::Rng;

use super::blocks::{Blocks, Step};
use super::maker::Maker;
use super::means::Watcher;
use super::store::{FREE, Parts};
use super::worker::Worker;
use super::workspace::Workspace;
use crate::engines::quotient;
use crate::games::reference::testing::{self, partitions, random_case};
use crate::games::{Game, Play, Position};
use crate::sets::index::Index;
use crate::support::control::{Budget, Control, Stop};
use crate::support::storage::Mapping;
use crate::tables::flat::Flat;
use crate::tables::folded::Folded;
use crate::tables::folded::{EMPTY, FULL, Id};
use crate::tables::{Header, Kind};

use super::*;

const MEMORY: u64 = 256 << 20;

fn unwatched(_nodes: u64, _bytes: u64) -> Result<(), Stop> {
    Ok(())
}

fn budget() -> Budget {
    Budget::new(&Control::default(), MEMORY)
}

fn header(game: Game, play: Play, max_heap: Option<u32>) -> Header {
    Header { kind: Kind::Folded, game, play, max_heap }
}

fn index(header: &Header, total: u32) -> Index {
    Index::new(total, header.max_heap).unwrap()
}

fn means(threads: usize, watcher: Watcher<'_>) -> Means<'_> {
    Means { memory: MEMORY, threads, watcher }
}

fn solved_on(threads: usize, header: &Header, total: u32) -> Vec<u8> {
    solve(header, &index(header, total), means(threads, &unwatched)).unwrap()
}

/// By many more threads than a test machine has cores.
fn solved(header: &Header, total: u32) -> Vec<u8> {
    solved_on(32, header, total)
}

fn in_memory(header: &Header, total: u32) -> Folded {
    Folded::new(Mapping::of_bytes(&solved(header, total)).unwrap(), "table".as_ref(), header.clone()).unwrap()
}

/// Makes `length` nodes, each of which has the one before as a part.
fn chain(store: &mut Maker<'_>, length: usize) -> Result<Vec<Id>, Stop> {
    let mut nodes = vec![FULL];
    for last in 0..length {
        nodes.push(store.node(EMPTY, nodes[last])?);
    }
    Ok(nodes)
}

#[test]
fn only_a_constant_is_both_of_its_own_parts() {
    let mut store = Maker::new(MEMORY, &unwatched).unwrap();
    for constant in [EMPTY, FULL, FREE] {
        assert_eq!(store.node(constant, constant), Ok(constant));
        assert_eq!(store.store.parts(constant), Parts { without: constant, with: constant });
    }
    assert_eq!(store.node(EMPTY, FULL), Ok(3));
    assert_eq!(store.node(FULL, EMPTY), Ok(4));
    assert_eq!(store.node(3, 3), Ok(5));
    assert_eq!(store.store.parts(4), Parts { without: FULL, with: EMPTY });
}

#[test]
fn nodes_keep_their_numbers_as_the_unique_table_grows() {
    let mut store = Maker::new(MEMORY, &unwatched).unwrap();
    let nodes = chain(&mut store, 100_000).unwrap();
    assert!(nodes.is_sorted_by(|a, b| a < b));
    assert!(chain(&mut store, 100_000).unwrap() == nodes);
}

#[test]
fn the_memory_limit_and_the_watcher_stop_the_store() {
    let within_limit = |_, bytes| {
        assert!(bytes <= 1 << 20);
        Ok(())
    };
    let mut store = Maker::new(1 << 20, &within_limit).unwrap();
    assert!(chain(&mut store, 20_000).is_ok());
    assert_eq!(chain(&mut store, 100_000).err(), Some(Stop::Memory));

    let impatient = |nodes, _| if nodes > 5000 { Err(Stop::Interrupt) } else { Ok(()) };
    let mut store = Maker::new(MEMORY, &impatient).unwrap();
    assert!(chain(&mut store, 5000).is_ok());
    assert_eq!(chain(&mut store, 10_000).err(), Some(Stop::Interrupt));
}

#[test]
fn misere_nim_to_three_has_the_five_documented_nodes() {
    let header = header("nim".parse().unwrap(), Play::Misere, None);
    let table = in_memory(&header, 3);
    assert_eq!(table.nodes, 5);
    assert_eq!([0, 1, 2, 3].map(|layer| table.losses(layer).unwrap()), [0, 1, 0, 1]);
}

#[test]
fn the_solver_agrees_with_the_plain_one() {
    let mut rng = Rng::with_seed(21);
    for _ in 0..100 {
        let (game, play, total, max_heap) = random_case(&mut rng, 18);
        let mut plain = testing::Solver::new(&game, play);
        let header = header(game, play, max_heap);
        let table = in_memory(&header, total);
        for heaps in (0..=total).flat_map(|layer| partitions(layer, max_heap.unwrap_or(layer))) {
            let position = Position::new(heaps.clone()).unwrap();
            assert_eq!(table.k(&position).unwrap(), plain.wins(&heaps), "{header:?}, {heaps:?}");
        }
    }
}

#[test]
fn threads_that_race_on_wild_games_give_the_bytes_of_bit_sets() {
    let mut rng = Rng::with_seed(24);
    let folder = tempfile::tempdir().unwrap();
    for number in 0..12 {
        let game: Game = format!("0.{:03o}", rng.u32(1..512) | 4).parse().unwrap();
        let path = folder.path().join(format!("{number}.rnt"));
        let build = crate::Build::new(game.clone(), 56).engine(crate::build::Engine::Bits).path(&path);
        let crate::tables::Source::Flat(flat) = build.run().unwrap().source else { panic!("it is flat") };
        let expected = fold(&flat, 56, MEMORY, &Control::default()).unwrap();
        let header = header(game, Play::Misere, None);
        for threads in [1, 3, 64] {
            assert!(solved_on(threads, &header, 56) == expected, "{header:?}, {threads} threads");
        }
    }
}

#[test]
fn cutting_a_larger_table_gives_the_bytes_of_solving() {
    let mut rng = Rng::with_seed(22);
    for _ in 0..50 {
        let (game, play, total, max_heap) = random_case(&mut rng, 30);
        let header = header(game, play, max_heap);
        let larger = in_memory(&header, total);
        for total in [0, rng.u32(..total), total] {
            let bytes = cut(&larger, &header, &index(&header, total), MEMORY, &unwatched).unwrap();
            assert!(bytes == solved(&header, total), "{header:?}, total {total}");
        }
    }
}

#[test]
fn cutting_exact_rules_gives_the_bytes_of_solving() {
    let header = header("kayles".parse().unwrap(), Play::Misere, None);
    let quotient = quotient::search(&header.game, header.play, 40, budget()).unwrap();
    assert!(cut(&quotient, &header, &index(&header, 40), MEMORY, &unwatched).unwrap() == solved(&header, 40));
}

#[test]
fn folding_a_flat_table_gives_the_bytes_of_solving() {
    let mut rng = Rng::with_seed(23);
    let folder = tempfile::tempdir().unwrap();
    let mut cases: Vec<_> = (0..12).map(|_| random_case(&mut rng, 24)).collect();
    // Its upper nodes are too large to be remembered by their bits.
    cases.push(("kayles".parse().unwrap(), Play::Misere, 40, None));
    for (number, (game, play, total, max_heap)) in cases.into_iter().enumerate() {
        let path = folder.path().join(format!("{number}.rnt"));
        crate::Build::new(game.clone(), total).play(play).max_heap(max_heap).path(&path).run().unwrap();
        let header = header(game, play, max_heap);
        let flat_header = Header { kind: Kind::Flat, ..header.clone() };
        let flat = Flat::open(&File::open(&path).unwrap(), &path, flat_header).unwrap();
        for total in [total / 2, total] {
            let bytes = fold(&flat, total, MEMORY, &Control::default()).unwrap();
            assert!(bytes == solved(&header, total), "{header:?}, total {total}");
        }
    }
}

#[test]
fn collecting_garbage_lets_a_table_fit_and_keeps_its_bytes() {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    let header = header("0.07".parse().unwrap(), Play::Misere, None);
    for threads in [1, 16] {
        let (most_nodes, collections) = (AtomicU64::new(0), AtomicU64::new(0));
        let memory = 5 << 20;
        let watcher = |nodes, bytes| {
            assert!(bytes <= memory);
            collections.fetch_add(u64::from(most_nodes.fetch_max(nodes, Relaxed) > 2 * nodes), Relaxed);
            Ok(())
        };
        let means = Means { memory, threads, watcher: &watcher };
        assert!(solve(&header, &index(&header, 90), means).unwrap() == solved(&header, 90));
        assert!(collections.load(Relaxed) > 0);
    }
}

#[test]
fn a_collection_makes_room_for_solutions_where_those_are_many() {
    let header = header("0.26".parse().unwrap(), Play::Misere, None);
    let means = Means { memory: 16 << 20, ..means(1, &unwatched) };
    assert!(solve(&header, &index(&header, 150), means).unwrap() == solved(&header, 150));
}

#[test]
fn a_checkpoint_saves_work_for_any_total_and_a_bad_one_is_passed_over() {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint");
    let dawson = header("0.07".parse().unwrap(), Play::Misere, None);
    // The watcher is called at a steady rate, so its calls count the work.
    let run = |header: &Header, total, most_work| {
        let work = AtomicU64::new(0);
        let watcher = |_, _| if work.fetch_add(1, Relaxed) < most_work { Ok(()) } else { Err(Stop::Interrupt) };
        let bytes = solve_resuming(header, &index(header, total), means(1, &watcher), Some(&path));
        assert!(bytes.is_err() == (most_work < u64::MAX) && bytes.ok().is_none_or(|all| all == solved(header, total)));
        work.into_inner()
    };
    let whole = run(&dawson, 95, u64::MAX);
    let _ = std::fs::remove_file(&path);
    run(&dawson, 95, whole * 9 / 10);
    let sound = std::fs::read(&path).unwrap();
    assert!(run(&dawson, 95, u64::MAX) < whole * 3 / 4);
    run(&dawson, 60, u64::MAX);
    run(&dawson, 100, u64::MAX);
    run(&header("kayles".parse().unwrap(), Play::Misere, None), 50, u64::MAX);
    for place in [9, sound.len() / 2, sound.len() - 5] {
        let mut damaged = sound.clone();
        damaged[place] ^= 1;
        std::fs::write(&path, damaged).unwrap();
        assert_eq!(run(&dawson, 95, u64::MAX), whole);
    }
}

#[test]
fn a_run_on_many_threads_goes_on_from_wherever_it_was_stopped() {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint");
    let officers = header("officers".parse().unwrap(), Play::Misere, None);
    let attempt = |most_work| {
        let work = AtomicU64::new(0);
        let watcher = |_, _| if work.fetch_add(1, Relaxed) < most_work { Ok(()) } else { Err(Stop::Interrupt) };
        solve_resuming(&officers, &index(&officers, 70), means(16, &watcher), Some(&path))
            .inspect_err(|error| assert_eq!(error.kind(), crate::ErrorKind::Interrupted, "{error}"))
            .ok()
    };
    let (stops, bytes) = (0..50).find_map(|stops| Some((stops, attempt(80 + 10 * stops)?))).unwrap();
    assert!(stops > 2 && path.metadata().is_ok());
    assert!(bytes == solved_on(1, &officers, 70));
}

#[test]
fn a_checkpoint_of_version_1_is_taken_over() {
    let dawson = header("0.07".parse().unwrap(), Play::Misere, None);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint");
    std::fs::write(&path, include_bytes!("../../../tests/fixtures/dawson-1.rownim-checkpoint")).unwrap();
    let index = index(&dawson, 80);
    let mut workspace = Workspace::new(&dawson.game, &index, means(1, &unwatched)).unwrap();
    assert!(checkpoint::load(&path, dawson.stamp().seed, 80, &mut workspace).unwrap() == checkpoint::Found::Work);
    assert!(solve_resuming(&dawson, &index, means(4, &unwatched), Some(&path)).unwrap() == solved(&dawson, 80));
}

/// The figures of docs/benchmarks.md: each step is timed on one thread, and ends that long after all that it needs.
#[test]
#[ignore = "a measurement"]
fn work_against_the_longest_chain() {
    for (game, total) in [("0.07", 180), ("grundy", 165), ("officers", 120)] {
        let header = header(game.parse().unwrap(), Play::Misere, None);
        let index = index(&header, total);
        let mut workspace =
            Workspace::new(&header.game, &index, Means { memory: 2 << 30, ..means(1, &unwatched) }).unwrap();
        workspace.open(total).unwrap();
        while workspace.store.capacity() < 1 << 24 && workspace.grow().unwrap() {}
        let mut worker = Worker::new(&workspace);
        let outside = worker.terminal_wins(header.play, &index).unwrap();
        let blocks = Blocks::new(&mut worker, &index, outside).unwrap();
        let (mut ends, mut work) = (vec![vec![0.0; 2]], 0.0);
        for row in 1..blocks.rows() {
            let mut in_row = Vec::new();
            for step in (0..=blocks.join(row).column).map(|column| Step { row, column }) {
                let started = std::time::Instant::now();
                blocks.take(&mut worker, step).unwrap();
                let seconds = started.elapsed().as_secs_f64();
                let needed =
                    blocks.needs(&workspace.options, step).map(|step| ends[step.row as usize][step.column as usize]);
                in_row.push(needed.chain(in_row.last().copied()).fold(0.0, f64::max) + seconds);
                work += seconds;
            }
            ends.push(in_row);
        }
        let chain = *ends.concat().last().unwrap();
        println!("{game} to {total}: work {work:.2} s, longest chain {chain:.2} s, {:.1} times", work / chain);
        assert!(chain < work);
    }
}
