//! Memory bounds, parts and surveys.

use std::fs;

use crate::sandbox::Sandbox;

#[test]
fn the_least_memory_gives_the_same_bytes() {
    for (game, engine) in [
        ("row-nim --total 76", "bits"),
        ("row-nim --total 200 --max-heap 5", "bits"),
        ("kayles --total 70", "bits"),
        ("grundy --total 70", "bits"),
        ("grundy --total 70", "diagram"),
        ("0.6 --total 77", "auto"),
    ] {
        let sandbox = Sandbox::new();
        let game = format!("{game} --engine {engine}");
        let refused = sandbox.run(&format!("build {game} --memory 1M"));
        let least = refused.err.split("at least ").nth(1).unwrap().split(',').next().unwrap();
        sandbox.ok(&format!("build {game} {least} -o bounded"));
        sandbox.ok(&format!("build {game} -o free"));
        assert!(refused.status == 1 && sandbox.read("bounded") == sandbox.read("free"), "{game}");
        assert_eq!(sandbox.files(), ["bounded", "free"]);
    }
}

#[test]
fn parts_and_joins_give_the_same_bytes() {
    for (game, first, total) in [
        ("row-nim --engine bits", Some(66), 68),
        ("0.07 --max-heap 9 --engine bits", None, 7),
        ("grundy --normal --engine bits", Some(20), 50),
        ("0.07", Some(20), 70),
        ("4.7", None, 3),
        ("kayles --depth", Some(58), 60),
        ("0.77 --depth --max-heap 3 --normal", Some(252), 255),
        ("grundy --depth", Some(20), 45),
        ("grundy --depth --max-heap 4", None, 140),
    ] {
        let sandbox = Sandbox::new();
        first.map(|first| sandbox.ok(&format!("build {game} --total {first} -o t")));
        while !sandbox.has("t") || sandbox.json("info t")["total"] != total {
            (1..=3).for_each(|part| drop(sandbox.ok(&format!("build {game} --total {total} -o t --part {part}/3"))));
            sandbox.ok("join t");
        }
        sandbox.ok(&format!("build {game} --total {total} -o whole"));
        assert!(sandbox.read("t") == sandbox.read("whole"), "{game}");
        assert_eq!(sandbox.files(), ["t", "whole"]);
    }
    for flag in ["--engine bits", "--depth"] {
        Sandbox::new().fails(&format!("build 4.7 --total 9 --part 1/2 {flag}"), 2, "cannot be split");
    }
}

#[test]
fn a_diagram_needs_one_round_and_a_join_can_be_repeated() {
    let sandbox = Sandbox::new();
    for part in [2, 1] {
        assert_eq!(
            sandbox.json(&format!("build 0.07 --total 50 -o t --part {part}/2"))["layers"],
            serde_json::json!([1, 50])
        );
    }
    for _ in 0..2 {
        assert_eq!(sandbox.json("join t")["total"], 50);
    }
    sandbox.ok("build 0.07 --total 60 -o t --part 1/2");
    sandbox.ok("build 0.07 --total 60 -o t --part 2/2 --engine bits");
    sandbox.fails("join t", 1, "part 1/2 was made by diagram");
    sandbox.ok("build 0.07 --total 60 -o t --part 1/2 --engine bits");
    for _ in 0..2 {
        sandbox.ok("join t");
        assert_eq!(sandbox.json("info t")["total"], 51);
        // As if the join had been killed between its two commit slots.
        let mut torn = sandbox.read("t");
        torn[8300] ^= 1;
        sandbox.write("t", torn);
    }
}

#[test]
fn the_plan_of_parts_counts_no_scratch() {
    let sandbox = Sandbox::new();
    let disk = |flags: &str| {
        let plan = sandbox.json(&format!("build --total 110 --engine bits --dry-run {flags}"));
        plan["disk_bytes"].as_u64().unwrap()
    };
    assert!(disk("--memory 200M") > disk("--memory 200M --part 1/4"));
    assert_eq!(disk("--memory 200M --part 1/4"), disk("--memory 2G --part 1/4"));
}

#[test]
fn a_bad_part_is_caught_and_running_it_again_mends_it() {
    let sandbox = Sandbox::new();
    for (game, table) in [("row-nim", "t"), ("kayles", "other")] {
        sandbox.ok(&format!("build {game} --total 40 -o {table}"));
        (1..=2).for_each(|part| drop(sandbox.ok(&format!("build {game} --total 41 -o {table} --part {part}/2"))));
    }
    let (name, good) = ("t.layer-41.part-2-of-2", sandbox.read("t.layer-41.part-2-of-2"));
    let mut flipped = good.clone();
    flipped[100] ^= 1;
    let faults = [
        (sandbox.read("t.layer-41.part-1-of-2"), "repeats another"),
        (sandbox.read("other.layer-41.part-2-of-2"), "is from another table"),
        (flipped, "is damaged"),
        (good[..99].into(), "is damaged or cut"),
    ];
    for (bytes, cause) in faults {
        sandbox.write(name, bytes);
        sandbox.fails("join t", 1, &format!("part 2/2 {cause}"));
    }
    fs::rename(sandbox.path(name), sandbox.path(&format!("{name}.rownim-tmp"))).unwrap();
    sandbox.fails("join t", 1, "part 2/2 is missing, or was killed");
    sandbox.ok("build --total 41 -o t --part 2/2");
    sandbox.ok("join t");
    sandbox.ok("build --total 41 -o whole");
    assert!(sandbox.read("t") == sandbox.read("whole"));
}

#[test]
fn a_survey_repeats_resumes_and_splits() {
    let (sandbox, survey) = (Sandbox::new(), "survey 0.3? codes --steps 20000");
    sandbox.write("codes", "\u{FEFF}code\r\n# known\r\n\"0.77\"\r\nDawson's Kayles\r\n0.30, 0.4\r\n");
    assert!(sandbox.ok(&format!("{survey} -o all --html page.html")).contains("11 games"));
    let all = sandbox.text("all");
    assert!(all.lines().count() == 11 && sandbox.text("page.html").matches("<tr><td>").count() == 11);
    let parts: String = (1..=3).map(|part| sandbox.ok(&format!("{survey} --part {part}/3 --threads 1"))).collect();
    assert!(parts.lines().count() == 11 && all.lines().all(|line| parts.contains(line)));

    sandbox.write("all", &all[..all.len() - 50]);
    assert_eq!(sandbox.json(&format!("{survey} -o all"))["skipped"], 10);
    assert_eq!(sandbox.text("all"), all);

    sandbox.ok("survey kayles --steps 1000000 -o all");
    let lines: Vec<serde_json::Value> =
        sandbox.text("all").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let facts = |code: &str| {
        ["status", "plays_like_nim", "normal_period"]
            .map(|key| lines.iter().find(|line| line["code"] == code).unwrap()[key].to_string())
    };
    assert_eq!(
        (lines.len(), facts("0.77").join(" "), facts("0.33").join(" ")),
        (11, "\"solved\" false 12".into(), "\"solved\" true 3".into())
    );
    assert_eq!(
        sandbox.json("survey 0.3 0.303 0.33 -o same")["groups"],
        serde_json::json!([{"games": ["0.3", "0.303"], "status": "proved"}])
    );
}
