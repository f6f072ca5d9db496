//! What the command says must be true, and what it advises must work.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn a_rule_that_is_known_to_fail_is_refuted() {
    let sandbox = Sandbox::new();
    sandbox.ok("build officers --total 24 -o t");
    let report = sandbox.json("patterns t --time 600 --html page.html");
    let patterns = report["patterns"].as_array().unwrap();
    assert!(patterns.iter().any(|rule| rule["fails_at"] == json!([16, 16])), "{report}");
    assert!(patterns.iter().all(|rule| rule["fails_at"].is_null() != (rule["status"] == "refuted")), "{report}");
    assert!(sandbox.ok("patterns t --time 600").contains("[refuted]") && sandbox.text("page.html").contains("refuted"));
}

#[test]
fn the_first_counterexample_is_the_first() {
    let sandbox = Sandbox::new();
    sandbox.ok("build grundy --total 30 -o t");
    let verdict = sandbox.json("check t 'max < 31 && c1 < 50' --prove --max-heap 31 --time 600");
    assert_eq!((&verdict["counterexample"], &verdict["first"]), (&json!([31]), &json!(true)));
}

#[test]
fn a_closed_pipe_does_not_turn_a_failure_into_a_pass() {
    let sandbox = Sandbox::new();
    sandbox.ok("build --total 30 -o t");
    let mut damaged = sandbox.read("t");
    *damaged.iter_mut().nth_back(200).unwrap() ^= 1;
    sandbox.write("damaged", damaged);
    for line in ["check t win", "check t win --json", "verify damaged --json", "build --total 300 --dry-run"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(sandbox.command(line).stdout(writer).output().unwrap().status.code(), Some(1), "{line}");
    }
}

#[test]
fn advice_works_when_it_is_followed() {
    let sandbox = Sandbox::new();
    sandbox.ok("build kayles --total 9 -o ./-x.rnt");
    sandbox.ok("build S(1,3) --total 9 -o 'a b'");
    sandbox.ok("build kayles --total 9 -o a\x1b[2Jb");
    sandbox.ok("solve kayles --max-heap 9 -o kayles-misere.json");
    for question in ["probe ./-x.rnt 20", "probe 'a b' 20", "probe a\x1b[2Jb 20", "probe kayles-misere.json 100000"] {
        let refused = sandbox.run(question);
        assert!(refused.status == 2 && !refused.err.contains('\x1b'), "{question}: {}", refused.err);
        let followed = sandbox.shell(&format!("$0 {}", refused.err.split(": rownim ").nth(1).unwrap()));
        assert_eq!(followed.status, 0, "{}: {}", refused.err, followed.err);
        assert!(!followed.out.contains('\x1b'));
        sandbox.ok(question);
    }
    // No command could help with these.
    sandbox.ok("solve grundy --max-heap 9 -o grundy.json");
    for question in ["probe grundy.json 100000", "probe --game grundy --normal 800000000"] {
        let refused = sandbox.run(question);
        assert!(refused.status == 2 && !refused.err.contains("rownim "), "{question}: {}", refused.err);
    }
    sandbox.fails("probe ./-x.rnt --game nim 1", 2, "given together");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    for line in ["info NAME", "build --total 3 -o NAME/t", "tree --graph NAME", "survey NAME", "build NAME", "NAME"] {
        let ran = sandbox.run(&line.replace("NAME", "a\x1b[2J\x07b"));
        assert!(ran.status != 0 && !ran.err.contains(['\x1b', '\x07']), "{line}: {:?}", ran.err);
    }
}
