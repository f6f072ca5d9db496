//! The small rows of data/. scripts/known_answers.py runs them all.

use rownim::Position;

use crate::sandbox::{NIM_RULE, Sandbox, rows};

#[test]
fn layers_have_the_known_counts_and_bits() {
    let (sandbox, rows) = (Sandbox::new(), rows("layers.csv"));
    for rows in rows.chunk_by(|a, b| a[..2] == b[..2]) {
        for kind in ["", "--folded"] {
            let info = sandbox.json(&format!("build {} --{} --total 60 {kind} -o t --force", rows[0][0], rows[0][1]));
            let table = rownim::Table::open(sandbox.path("t")).unwrap();
            for row in &rows[..=60] {
                let total: u32 = row[2].parse().unwrap();
                let (layer, crc) = (&info["layers"][total as usize], crc32fast::hash(&table.layer(total).unwrap().1));
                assert_eq!(
                    [layer["positions"].to_string(), layer["losses"].to_string(), format!("{crc:08x}")],
                    row[3..],
                    "{row:?} {kind}"
                );
            }
            assert_eq!(
                format!("{:08x}", crc32fast::hash(&sandbox.run("export t --format bits --layer 60").bytes)),
                rows[60][5]
            );
        }
    }
}

#[test]
fn positions_have_the_known_winning_moves() {
    let sandbox = Sandbox::new();
    for row in rows("positions.csv") {
        let (game, position) = (format!("{} --{}", row[0], row[1]), row[2].parse::<Position>().unwrap());
        let file =
            sandbox.json(&format!("build {game} --total {}", position.total()))["file"].as_str().unwrap().to_owned();
        let table = rownim::Table::open(sandbox.path(&file)).unwrap();
        let mut found: Vec<_> = table
            .winning_moves(&position)
            .unwrap()
            .iter()
            .map(|step| position.after(step).unwrap().to_string())
            .collect();
        let mut known: Vec<_> = row[4]
            .split([' ', ';'])
            .filter(|text| !text.is_empty())
            .map(|text| text.parse::<Position>().unwrap().to_string())
            .collect();
        found.sort();
        known.sort();
        assert_eq!((table.outcome(&position).unwrap().is_win(), found), (row[3] == "1", known), "{row:?}");
        let [with, without] =
            [file, format!("--game {game}")].map(|source| sandbox.json(&format!("probe {source} {position}")));
        assert_eq!(
            (&with["outcome"], &with["winning_moves"]),
            (&without["outcome"], &without["winning_moves"]),
            "{row:?}"
        );
    }
}

#[test]
fn quotients_have_the_known_orders() {
    let (sandbox, rows) = (Sandbox::new(), rows("quotients.csv"));
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let report = sandbox.json(&format!("solve {} --max-heap {}", rows[0][0], rows[rows.len() - 1][1]));
        let found: Vec<_> = report["quotients"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| ["heap", "order", "p_size"].map(|key| row[key].to_string()))
            .collect();
        assert_eq!(found, rows.iter().map(|row| &row[1..]).collect::<Vec<_>>(), "{}", rows[0][0]);
    }
}

#[test]
fn misere_periods_are_proved_and_verified() {
    let sandbox = Sandbox::new();
    for row in rows("misere-periods.csv") {
        let report = sandbox.json(&format!("solve {} -o rules.json --force", row[0]));
        assert_eq!(report["status"], "solved");
        assert_eq!(["order", "period", "preperiod"].map(|key| report[key].to_string()), row[1..], "{row:?}");
        assert!(sandbox.ok("verify rules.json").contains("holds for all heaps"));
    }
}

#[test]
fn long_misere_periods_are_those_of_normal_play() {
    let sandbox = Sandbox::new();
    for (game, period) in [("0.644", ["442", "3256"]), ("0.156", ["349", "3479"])] {
        let report = sandbox.json(&format!("solve {game} --time 600 -o {game}"));
        assert_eq!(["period", "preperiod"].map(|key| report[key].to_string()), period);
        assert!(sandbox.ok(&format!("verify {game}")).contains("holds for all heaps"));
    }
}

#[test]
fn nim_periods_are_proved() {
    let sandbox = Sandbox::new();
    for row in rows("nim-periods.csv").iter().filter(|row| row[2].len() <= 4) {
        let report = sandbox.json(&format!("nim-values {} --to 20000", row[0]));
        assert_eq!(
            ["period", "preperiod", "proved"].map(|key| report[key].to_string()),
            [&row[1], &row[2], "true"],
            "{row:?}"
        );
    }
    let [a, b] = ["0.161", "0.36"].map(|game| sandbox.json(&format!("nim-values {game} --to 600"))["values"].take());
    assert_eq!((0..=600).find(|&heap| a[heap] != b[heap]), Some(519));
}

#[test]
fn row_nim_is_misere_nim_at_every_position() {
    let sandbox = Sandbox::new();
    let summary = sandbox.ok("build --total 80 -o t");
    assert!(
        summary.contains("K(n,0) = 0 exactly when n is odd; for m > 0, K(n,m) = 0 exactly when n and m are both even"),
        "{summary}"
    );
    let report = sandbox.json(&format!("check t {NIM_RULE}"));
    assert_eq!((&report["holds"], &report["checked"]), (&true.into(), &sandbox.json("info t")["positions"]));
    assert!(sandbox.ok("build 0.07 --total 40").contains("K(n,m) = 0 exactly when m is odd"));
    assert!(sandbox.ok("build --total 3 -o small").contains("no periodic rule"));
}

#[test]
fn version_one_files_open_and_are_still_what_is_written() {
    let sandbox = Sandbox::new();
    for (name, command) in [
        ("kayles-v1.rnt", "build kayles --total 20"),
        ("kayles-v1.rnf", "build kayles --total 20 --folded"),
        ("kayles-v1.json", "solve kayles"),
    ] {
        sandbox.write("old", std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap());
        sandbox.ok("verify old --deep");
        assert_eq!(sandbox.ok("export old --total 20 --format bfile --sequence heaps"), "1 1\n2 4\n3 9\n4 12\n5 20\n");
        sandbox.ok(&format!("{command} -o {name}"));
        assert!(sandbox.read(name) == sandbox.read("old"), "{name}");
    }
}
