use fastrand::Rng;

use crate::games::reference::testing::random_game;
use crate::games::{Game, Position};
use crate::sets::index::Index;
use crate::sets::kernels::bit;
use crate::support::control::{Budget, Control, Stop};

use super::*;

const NO: Lasso = Lasso::EMPTY;
const YES: Lasso = Lasso::FULL;

fn store(max_length: u32) -> Lassos {
    Lassos::new(Budget::new(&Control::default(), 1 << 30), max_length).unwrap()
}

fn lasso(store: &mut Lassos, level: u32, prefix: &[Lasso], cycle: &[Lasso]) -> Lasso {
    let items = [prefix, cycle].concat();
    let shape = Shape { prefix: prefix.len() as u32, length: items.len() as u32 };
    store.sequence(level, shape, |_, count| Ok(items[count as usize])).unwrap()
}

fn random_set(store: &mut Lassos, level: u32, rng: &mut Rng) -> Lasso {
    if level == 0 || rng.u8(..16) == 0 {
        return Lasso::constant(rng.u32(..2));
    }
    let items: Vec<_> = (0..rng.usize(1..5)).map(|_| random_set(store, level - 1, rng)).collect();
    let (prefix, cycle) = items.split_at(rng.usize(..items.len()));
    lasso(store, level, prefix, cycle)
}

fn holds(store: &Lassos, set: Lasso, position: &Position) -> bool {
    let levels = (1..=store.level(set)).rev();
    levels.fold(set, |set, level| store.at(set, level, position.count(level))) == YES
}

fn xor(store: &mut Lassos, a: Lasso, b: Lasso) -> Result<Lasso, Stop> {
    store.apply(1, a, b, &mut |a, b| Some(Lasso::constant(a.value()? ^ b.value()?)))
}

#[test]
fn the_cache_tells_keys_apart_in_a_bucket_and_forgets_the_oldest() {
    let mut cache = ApplyCache::new(1).unwrap();
    let key = |node, operation| CacheKey { node, operation };
    assert_eq!(cache.get(key(0, 1)), None);
    cache.insert(key(7, 1), u32::MAX);
    assert_eq!([key(7, 1), key(7, 2), key(8, 1)].map(|key| cache.get(key)), [Some(u32::MAX), None, None]);
    assert!(!cache.is_crowded());
    (8..12).for_each(|node| cache.insert(key(node, 1), 0));
    assert_eq!([key(7, 1), key(8, 1)].map(|key| cache.get(key)), [None, Some(0)]);
    assert!(cache.is_crowded());
}

#[test]
fn growing_the_cache_keeps_its_entries() {
    let key = |node| CacheKey { node, operation: 5 };
    let answers = |cache: &ApplyCache| (0..100).map(|node| cache.get(key(node))).collect::<Vec<_>>();
    let mut cache = ApplyCache::new(64).unwrap();
    for node in 0..100 {
        cache.insert(key(node), 3 * node);
    }
    let before = answers(&cache);
    assert_eq!(before[99], Some(297));
    cache.grow(128).unwrap();
    assert_eq!(answers(&cache), before);
}

fn options_in(families: &Families, family: Family) -> Vec<Vec<u32>> {
    match family {
        Family::NONE => Vec::new(),
        Family::UNIT => vec![Vec::new()],
        _ => {
            let piece = families.largest_piece(family);
            let mut options = Vec::new();
            for (count, rest) in by_count(families, family, piece).into_iter().enumerate() {
                options.extend(options_in(families, rest).into_iter().map(|rest| [vec![piece; count], rest].concat()));
            }
            options
        }
    }
}

#[test]
fn a_family_holds_exactly_the_options_of_its_heap() {
    let mut rng = Rng::with_seed(11);
    let mut families = Families::default();
    for _ in 0..100 {
        let game = random_game(&mut rng);
        for heap in 1..15 {
            let family = families.options(&game, heap).unwrap();
            let mut expected: Vec<_> = game.options(heap).unwrap().list(0..=heap).iter().map(Vec::from).collect();
            expected.sort();
            assert_eq!(options_in(&families, family), expected, "{game}, heap {heap}");
        }
    }
    let single = families.single(9).unwrap();
    assert_eq!(options_in(&families, single), [[9]]);
}

#[test]
fn nested_options_share_their_trie() {
    let nim: Game = "nim".parse().unwrap();
    let mut families = Families::default();
    let five = families.options(&nim, 5).unwrap();
    let six = families.options(&nim, 6).unwrap();
    assert_eq!(by_count(&families, six, 5), [five, Family::UNIT]);
    assert_eq!(by_count(&families, five, 5), [five]);
}

#[test]
fn all_spellings_of_a_sequence_are_one_lasso() {
    let store = &mut store(16);
    let odd = lasso(store, 1, &[], &[NO, YES]);
    assert_eq!(lasso(store, 1, &[NO, YES, NO], &[YES, NO, YES, NO]), odd);
    assert_eq!(lasso(store, 2, &[odd], &[odd, odd]), odd);
    assert_eq!(store.len(), 1);
    assert_eq!(store.shape(odd, 1), Shape { prefix: 0, length: 2 });
    assert_eq!(store.at(odd, 1, 1_000_001), YES);
    assert_ne!(lasso(store, 1, &[NO], &[YES]), odd);
    assert_ne!(lasso(store, 2, &[], &[NO, YES]), odd);
}

#[test]
fn apply_combines_position_by_position() {
    let mut rng = Rng::with_seed(12);
    let store = &mut store(64);
    for _ in 0..50 {
        let a = random_set(store, 3, &mut rng);
        let b = random_set(store, 3, &mut rng);
        let either = xor(store, a, b).unwrap();
        for _ in 0..50 {
            let position = Position::from_groups([3, 2, 1].map(|size| (size, rng.u32(..40))));
            assert_eq!(holds(store, either, &position), holds(store, a, &position) != holds(store, b, &position));
        }
        assert_eq!(xor(store, either, b), Ok(a));
    }
}

#[test]
fn a_common_period_beyond_the_limit_is_refused() {
    for (max_length, expected) in [(5, Err(Stop::Lasso)), (6, Ok(6))] {
        let store = &mut store(max_length);
        let halves = lasso(store, 1, &[], &[YES, NO]);
        let thirds = lasso(store, 1, &[], &[YES, NO, NO]);
        assert_eq!(xor(store, halves, thirds).map(|both| store.shape(both, 1).length), expected);
    }
}

#[test]
fn counting_agrees_with_a_visit_to_every_position() {
    let mut rng = Rng::with_seed(13);
    let store = &mut store(16);
    let index = Index::new(20, Some(6)).unwrap();
    for _ in 0..20 {
        let set = random_set(store, 5, &mut rng);
        let members =
            |layer| (0..index.layer(layer)).filter(|&rank| holds(store, set, &index.unrank(layer, rank))).count();
        let expected: Vec<_> = (0..=20).map(|layer| members(layer) as u64).collect();
        assert_eq!(count_members(&LassoSet(store, set), &index, &Control::default()).unwrap(), expected);
    }
}

#[test]
fn unfolding_gives_the_members_of_any_range_and_nothing_else() {
    let mut rng = Rng::with_seed(14);
    let store = &mut store(16);
    // The last layers are too large to be remembered whole.
    let index = Index::new(90, Some(6)).unwrap();
    let mut bits = Vec::new();
    for _ in 0..10 {
        let set = random_set(store, 5, &mut rng);
        let mut unfolder = Unfolder::default();
        for _ in 0..20 {
            let layer = rng.u32(..=90);
            let start = rng.u64(..index.layer(layer));
            let ranks = start..index.layer(layer).min(start + rng.u64(1..500));
            unfolder.unfold(&LassoSet(store, set), &index, layer, ranks.clone(), &mut bits).unwrap();
            for place in 0..64 * bits.len() {
                let rank = start + place as u64;
                let expected = ranks.contains(&rank) && holds(store, set, &index.unrank(layer, rank));
                assert_eq!(bit(&bits, place), expected, "layer {layer}, rank {rank}");
            }
        }
    }
}

fn by_count(families: &Families, family: Family, k: u32) -> Vec<Family> {
    let branches = families.branches(family, k);
    (0..branches.len).map(|count| families.branch(branches, count)).collect()
}
