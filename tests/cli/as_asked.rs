//! An answer is to the question that was asked, and says no more than is known.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[test]
fn a_batch_answers_as_each_of_its_lines_does_alone() {
    let sandbox = Sandbox::new();
    let mut rng = fastrand::Rng::with_seed(19);
    let batches: [(&str, &[&str]); 6] = [
        ("nim --normal --depth", &["41 39", "45 40", "1^100", "45 40"]),
        ("kayles --depth", &["ring(7)", "2^5", "ring(7)", "9 4", "ring(4) 3"]),
        ("0.33", &["1000", "30", "200 3", "3 2", "[2]*40"]),
        ("kayles --normal", &["100", "10**6 5", "100", "ring(20)", "3"]),
        ("0.3102", &["5000 4998 2", "50 45", "12 2", "90 80 2"]),
        ("0.07", &["20 3", "1^60 4", "ring(9) 5", "25 24", "20 3"]),
    ];
    for (game, lines) in batches {
        let mut lines = lines.to_vec();
        let again: Vec<_> = (0..3).map(|_| *rng.choice(&lines).unwrap()).collect();
        lines.extend(again);
        let answers = sandbox.feed(&format!("probe --game {game} --json"), lines.join("\n")).json_lines();
        assert_eq!(answers.len(), lines.len());
        for (line, mut answer) in lines.iter().zip(answers) {
            answer.as_object_mut().unwrap().remove("line");
            assert_eq!(answer, sandbox.json(&format!("probe --game {game} {line}")), "{game}: {line}");
        }
    }
    assert_eq!(
        sandbox.json("probe --game nim --normal --depth 45 40")["best_moves"],
        json!([{"heap": 45, "leaves": [40]}])
    );
}

#[test]
fn a_table_given_as_a_game_keeps_its_play() {
    let sandbox = Sandbox::new();
    sandbox.ok("build kayles --normal --total 5 -o kn.rnt");
    for command in ["probe --game kn.rnt 1", "tree kn.rnt 1", "build kn.rnt --total 9", "solve kn.rnt --max-heap 3"] {
        assert_eq!(sandbox.json(command)["play"], "normal", "{command}");
        assert_eq!(sandbox.json(&format!("{command} --misere"))["play"], "misere", "{command}");
    }
    assert!(sandbox.ok("play kn.rnt 9").contains("last move wins"));
}

#[test]
fn a_claim_that_no_position_tests_does_not_hold() {
    let sandbox = Sandbox::new();
    sandbox.ok("build 0.355 --total 30 -o t");
    for claim in
        ["heaps == 2 && h2 >= 100 => win", "!(heaps == 2 && h2 >= 100) || loss", "win || h1 < 100", "win || loss"]
    {
        for proof in ["", "--prove --max-heap 20"] {
            let ran = sandbox.run(&format!("check t '{claim}' {proof} --json"));
            let verdict = &ran.json_lines()[0];
            assert_eq!(
                json!([ran.status, verdict["holds"], verdict["proved"], verdict["tested"], verdict["counterexample"]]),
                json!([1, false, false, 0, null]),
                "{claim} {proof}"
            );
        }
    }
    assert_eq!(sandbox.json("check t 'total >= max'")["holds"], true);
}

#[test]
fn the_tests_of_a_claim_are_counted_alike_by_every_route() {
    let sandbox = Sandbox::new();
    for kind in ["-o flat", "--folded -o folded", "--depth -o depth", "--genus -o genus"] {
        sandbox.ok(&format!("build nim --total 50 {kind}"));
    }
    let tested = |table: &str, claim: &str| sandbox.json(&format!("check {table} '{claim}'"))["tested"].clone();
    let rows = |condition: &str| sandbox.ok(&format!("export flat --where '{condition}'")).lines().count() - 1;
    for (claim, condition) in [
        ("max > 1 && xor == 0 => loss", "max > 1 && xor == 0"),
        ("loss || xor != 0 || max <= 1", "max > 1 && xor == 0"),
        ("heaps == 2 && h1 == h2 && h1 > 1 => count(win) == 0", "heaps == 2 && h1 == h2 && h1 > 1"),
        ("c1 > c2 && max > 1 && xor > 0 => win", "c1 > c2 && max > 1 && xor > 0"),
    ] {
        for table in ["flat", "folded"] {
            assert_eq!(tested(table, claim), rows(condition), "{claim} on {table}");
        }
    }
    assert_eq!(tested("depth", "max == 1 => depth == total"), 50);
    assert_eq!(tested("depth", "depth != 77 || win || max != 1"), 50);
    assert_eq!(tested("depth", "depth >= 0 || total > 99"), 0);
    assert_eq!(tested("genus", "heaps == 1 && max > 1 => gamma0 == max"), 49);

    let proved = |claim: &str, range: &str| {
        sandbox.json(&format!("check flat '{claim}' --prove --max-heap 9 {range}"))["tested"].clone()
    };
    assert_eq!(proved("heaps == 2 && h1 == h2 && h1 > 1 => loss", ""), 8);
    assert_eq!(proved("max == 1 && c1 % 2 == 1 => loss", ""), "infinitely many");
    assert_eq!(proved("max == 1 && c1 % 2 == 1 => loss", "--total 100"), 50);
    // Only positions beyond the table test it.
    assert_eq!(proved("max == 1 && c1 == 99 => loss", ""), 1);
}

#[test]
fn a_stored_rule_keeps_its_meaning_when_it_is_extended() {
    const OLD: &str = "'take (t - h) % 3 == -1 || t == h / 2 && xor(t, 2) > 0 leave 0..2'";
    const RESPELLED: &str = "'take (t - h) rem 3 == -1 || t == h / 2 && t xor 2 > 0 leave 0..2'";
    let sandbox = Sandbox::new();
    for game in ["truncating-v2.rnt", RESPELLED] {
        sandbox.fixture("truncating-v2.rnt");
        sandbox.ok(&format!("build {game} --total 20 -o truncating-v2.rnt"));
        // The layers that format version 2 gives.
        assert_eq!(crc32fast::hash(&sandbox.read("truncating-v2.rnt")[12288..]), 0x2694b4b4);
    }
    sandbox.fails(&format!("build {OLD} --total 20 -o truncating-v2.rnt"), 1, "rem 3");
    sandbox.ok(&format!("build {RESPELLED} --total 20 -o new.rnt"));
    assert_eq!(sandbox.read("new.rnt")[8], 3);

    sandbox.fixture("truncating-v2.json");
    sandbox.ok("verify truncating-v2.json");
    sandbox.ok("solve truncating-v2.json --max-heap 7 -o truncating-v2.json");
    for command in
        ["verify truncating-v2.json", "verify truncating-v2.rnt --deep", "compare new.rnt truncating-v2.json"]
    {
        sandbox.ok(command);
    }
    sandbox.fixture("truncating-v2.jsonl");
    assert_eq!(sandbox.json(&format!("survey {RESPELLED} --steps 1000 -o truncating-v2.jsonl"))["skipped"], 1);

    sandbox.fixture("unequal-v2.rnf");
    sandbox.ok("build unequal-v2.rnf --total 14 --folded -o unequal-v2.rnf");
    sandbox.ok("verify unequal-v2.rnf --deep");
    assert!(sandbox.ok("games unequal-v2.rnf").contains("\n2: 1\n"));
}

#[test]
fn an_observed_period_says_how_far_it_was_tried() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("nim-values S(fibonacci) --to 100")["period"], Value::Null);
    assert!(sandbox.ok("nim-values kayles --to 120").contains("observed, and tried to heap 4,096"));
}

/// Gives the rules a right checksum again, after an edit.
fn forge(sandbox: &Sandbox, name: &str, edit: impl Fn(&mut Value)) {
    let mut rules: Value = serde_json::from_str(&sandbox.text(name)).unwrap();
    edit(&mut rules);
    let columns = |key: &str, names: &[&str]| -> Vec<Vec<Value>> {
        rules[key].as_array().unwrap().iter().map(|row| names.iter().map(|name| row[name].clone()).collect()).collect()
    };
    let period = (!rules["period"].is_null()).then(|| [&rules["preperiod"], &rules["period"]]);
    let (generators, quotients) =
        (columns("generators", &["heap", "times"]), columns("quotients", &["heap", "order", "p_size"]));
    let [code, play, order, losing, images, stop] =
        ["code", "play", "order", "p_portion", "heap_images", "stopped_by"].map(|key| &rules[key]);
    let content = json!([code, play, order, generators, losing, images, period, quotients, stop]);
    rules["checksum"] = crc32fast::hash(content.to_string().as_bytes()).into();
    sandbox.write("forged.json", rules.to_string());
}

#[test]
fn verify_checks_all_that_a_report_says_of_rules() {
    let sandbox = Sandbox::new();
    sandbox.ok("solve 0.3102 --max-heap 6 -o r.json");
    forge(&sandbox, "r.json", |_| {});
    sandbox.ok("verify forged.json");
    forge(&sandbox, "r.json", |rules| rules["quotients"][1]["order"] = 7.into());
    sandbox.fails("verify forged.json", 1, "the rows of `quotients`");
    forge(&sandbox, "r.json", |rules| rules["game"] = "kayles".into());
    sandbox.fails("verify forged.json", 1, "does not match");
    forge(&sandbox, "r.json", |rules| {
        for (key, value) in
            [("status", json!("solved")), ("stopped_by", json!(null)), ("period", json!(1)), ("preperiod", json!(6))]
        {
            rules[key] = value;
        }
    });
    for command in ["verify", "info"] {
        sandbox.fails(&format!("{command} forged.json"), 1, "a period, and also a proof that the quotient is infinite");
    }
}

#[test]
fn probe_answers_from_proved_slices() {
    let sandbox = Sandbox::new();
    sandbox.ok("solve 0.3102 --max-heap 6 -o r.json");
    sandbox.ok("build 0.3102 --total 130 --folded --max-heap 70 -o t.rnf");
    let answer = sandbox.json("probe --game 0.3102 5000 4998 2");
    assert!(answer["theorem"] == "slice" && answer == sandbox.json("probe r.json 5000 4998 2"), "{answer}");

    let lines: String = (45..64).flat_map(|a| [format!("{a} 62 2\n"), format!("{a} 50 1\n")]).collect();
    let moves = |source: &str| -> Vec<_> {
        let answers = sandbox.feed(&format!("probe {source} --json"), &*lines).json_lines();
        answers.iter().map(|answer| (answer["outcome"].clone(), answer["winning_moves"].clone())).collect()
    };
    assert!(moves("r.json") == moves("t.rnf") && moves("--game 0.3102") == moves("t.rnf"));

    sandbox.fails("probe r.json 5000 4998 3", 2, "with: rownim probe 0.3102 5000+4998+3");
    sandbox.ok("probe --game 0.3102 5000+4998+3");
    let ran = sandbox.run("probe --game 0.3102 5000 4998 4000 3000");
    assert!(ran.status == 2 && !ran.err.contains("solve"), "{}", ran.err);
}

#[test]
fn a_survey_goes_as_far_as_each_game_does() {
    let sandbox = Sandbox::new();
    sandbox.write("short.moves", "1: 0\n2: 1, 1+1\n3: 2\n4: 3, 2+2\n");
    sandbox.write("bad.moves", "1: 0\n2: 5\n");
    let entry = &sandbox.run("survey short.moves").json_lines()[0];
    assert_eq!(
        json!([entry["proved_to_heap"], entry["losing_heaps_to"], entry["stopped_by"]]),
        json!([4, 4, "options"])
    );

    let ran = sandbox.run("survey short.moves bad.moves 0.3 'take 6 / (h - 7) > 0' -o s.jsonl");
    assert!(
        ran.status == 2 && ran.err.contains("bad.moves: line 2") && ran.err.contains("take 6 / (h - 7) > 0: "),
        "{}",
        ran.err
    );
    assert!(ran.out.starts_with("2 games") && ran.out.contains("Not surveyed: bad.moves, take 6"), "{}", ran.out);
}

#[test]
fn a_column_has_one_type_and_a_code_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.ok("build --total 372 --folded -o t");
    let ranks_are_strings = |range: &str| {
        let rows = sandbox.run(&format!("export t --format jsonl {range}")).json_lines();
        let mut types: Vec<_> = rows.iter().map(|row| row["rank"].is_string()).collect();
        types.dedup();
        types
    };
    assert_eq!(ranks_are_strings("--max-rows 1"), [true]);
    assert_eq!(ranks_are_strings("--max-rows 1 --total 290"), [false]);
    assert_eq!(ranks_are_strings("--max-rows 1 --where 'total < 9'"), [false]);
    assert!(sandbox.json("info t")["layers"].as_array().unwrap().iter().all(|layer| layer["positions"].is_string()));

    for (game, cell) in [("0.1E3", "0.1E3[0]"), ("4.0", "4.0[0]"), ("0.26", "0.26")] {
        sandbox.ok(&format!("build {game} --total 0 --force -o g"));
        assert_eq!(sandbox.ok("export g --columns game"), format!("game\n{cell}\n"));
        assert_eq!(sandbox.json(&format!("probe --game {cell} 1"))["code"], game);
    }
}

#[test]
fn nim_values_keep_to_their_memory() {
    let sandbox = Sandbox::new();
    sandbox.fails("nim-values 'take 2*t <= h' --to 3e6 --memory 9M", 1, "memory");
    sandbox.ok("nim-values kayles --to 3e6 --memory 9M");
}

#[test]
fn genera_keep_to_their_memory() {
    let sandbox = Sandbox::new();
    sandbox.fails("genus S(1,3,4) --to 10**8 --memory 100M", 1, "needs at least --memory");
    let ran = sandbox.shell("ulimit -d 60000; $0 genus 'S(1,3,4)' --to 1e6 --memory 50M --format csv | tail -1");
    assert!(ran.out.starts_with("1000000,"), "{}", ran.err);
}
