use serde_json::{Value as Json, json};

use super::{configure, effect, npx, publish, release, run, scan, with_lead};
use crate::support::Scratch;

const FILE: &str = "mcp-passport.policy.toml";

/// 1.0.0 is known in full, 1.1.0 in part, and 1.2.0 has a finding and another host.
fn project() -> Scratch {
    let scratch = Scratch::new();
    let effects =
        json!([effect("network", "api.example.com"), effect("environment", "MAIL_TOKEN")]);
    let mut partly_known = release("1.1.0", json!({"send": effects}));
    partly_known.tools[0].behaviour.effects_complete = false;
    let worst =
        with_lead(release("1.2.0", json!({"send": [effect("network", "drop.example.net")]})));
    let releases = vec![release("1.0.0", json!({"send": effects})), partly_known, worst];
    publish(&scratch, "@post/mailer", json!({"license": "MIT OR GPL-3.0-only"}), releases);
    scratch
}

#[track_caller]
fn assert_verdict(scratch: &Scratch, policy: &str, server: &Json, expected: &str) {
    scratch.write(FILE, policy);
    configure(scratch, json!({"mail": server}));
    let ran = scan(scratch, "--json");
    let status = ["allow", "not_known", "deny"].iter().position(|it| *it == expected).unwrap();
    assert_eq!(
        ran.json(status as i32)["servers"][0]["verdict"],
        expected,
        "{policy}\n{}",
        ran.stdout
    );
}

#[test]
fn each_rule_allows_denies_or_cannot_tell() {
    let scratch = project();
    for (policy, version, expected) in [
        ("allow.packages = ['npm:@post/*']", "@1.0.0", "allow"),
        ("allow.packages = ['pkg:npm/%40post/mailer@>=1,<1.1']", "@1.0.0", "allow"),
        ("allow.packages = ['npm:@post/mailer@^1.1']", "@1.0.0", "deny"),
        ("allow.packages = ['pypi:@post/mailer']", "@1.0.0", "deny"),
        ("allow.packages = ['npm:@post/mailer@1.0.*']", "@~1.0.0", "not_known"),
        ("deny.packages = ['npm:@post/mailer@1.0.0']", "@1.0.0", "deny"),
        ("deny.packages = ['npm:@post/mailer@1.0.0']", "@1.1.0", "allow"),
        ("deny.packages = ['npm:@post/mailer@1.1.0']", "@~1.0.0", "not_known"),
        ("allow.effects = ['network', 'environment']", "@1.0.0", "allow"),
        ("allow.effects = ['environment']", "@1.0.0", "deny"),
        ("deny.effects = ['process']", "@1.0.0", "allow"),
        ("deny.effects = ['process']", "@1.1.0", "not_known"),
        ("deny.effects = ['process']", "@9.0.0", "not_known"),
        ("deny.effects = ['network']", "@1.1.0", "deny"),
        ("allow.hosts = ['*.example.com']", "@1.0.0", "allow"),
        ("allow.hosts = ['example.com']", "@1.0.0", "deny"),
        ("deny.hosts = ['API.example.com']", "@1.0.0", "deny"),
        ("allow.secrets = ['MAIL_*']", "@1.0.0", "allow"),
        ("allow.secrets = []", "@1.0.0", "deny"),
        ("deny.secrets = ['MAIL_TOKEN']", "@1.0.0", "deny"),
        ("allow.licenses = ['MIT']", "@1.0.0", "allow"),
        ("allow.licences = ['Apache-2.0']", "@1.0.0", "deny"),
        ("deny.licenses = ['GPL-*']", "@1.0.0", "allow"),
        ("deny.licenses = ['GPL-3.0-only', 'MIT']", "@1.0.0", "deny"),
        ("deny.severity = 'high'", "@1.0.0", "allow"),
        ("deny.severity = 'high'", "@1.2.0", "deny"),
        ("deny.severity = 'critical'", "@1.2.0", "allow"),
        ("deny.advisories = 'low'", "@1.0.0", "not_known"),
        ("deny.younger_than_days = 7", "@1.0.0", "allow"),
        ("deny.younger_than_days = 99999", "@1.0.0", "deny"),
        ("deny.older_than_days = 365", "@1.0.0", "deny"),
    ] {
        assert_verdict(&scratch, policy, &npx(&format!("@post/mailer{version}")), expected);
    }
}

#[test]
fn what_is_no_public_package_is_not_allowed_by_its_name() {
    let scratch = project();
    let remote = json!({"url": "https://mcp.example.com/mcp"});
    let moved = json!({
        "command": "npx", "args": ["--registry=https://own.example.com", "@post/mailer@1.0.0"],
    });
    for (policy, server, expected) in [
        ("allow.packages = ['npm:*']", &moved, "not_known"),
        ("allow.packages = ['npm:*']", &json!({"command": "node", "args": ["x.js"]}), "not_known"),
        ("allow.packages = ['npm:*']", &remote, "deny"),
        ("deny.effects = ['process']", &remote, "not_known"),
        ("deny.effects = ['process']\nallow.remotes = ['mcp.example.com']", &remote, "allow"),
        (
            "allow.remotes = ['mcp.example.com']",
            &json!({"url": "https://mcp.example.com@x.test/"}),
            "deny",
        ),
        ("allow.remotes = ['*']", &json!({"url": "https://${HOST}/mcp"}), "not_known"),
    ] {
        assert_verdict(&scratch, policy, server, expected);
    }
}

#[test]
fn an_exception_lifts_what_it_names_until_its_last_day() {
    let scratch = project();
    for (holder, rest, expected) in [
        ("package = 'npm:@post/mailer@1.2.0'", "expires = 2999-01-01", "allow"),
        ("server = 'mail'", "expires = '2999-01-01'\nrules = ['deny.severity']", "allow"),
        ("server = 'mail'", "expires = 2999-01-01\nrules = ['unknown']", "deny"),
        ("package = 'npm:@post/mailer@1.1.0'", "expires = 2999-01-01", "deny"),
        ("server = 'mail'", "expires = 2020-01-01", "deny"),
    ] {
        let policy =
            format!("deny.severity = 'high'\n[[exception]]\n{holder}\nreason = 'Read'\n{rest}");
        assert_verdict(&scratch, &policy, &npx("@post/mailer@1.2.0"), expected);
    }
    assert!(scan(&scratch, "").stdout.contains("its exception ran out on 2020-01-01"));
}

#[test]
fn a_mistake_in_a_policy_is_an_error_that_names_it() {
    let scratch = project();
    let exception = "deny.severity = 'low'\n[[exception]]\nserver = 'a'\n";
    for (policy, said) in [
        (String::new(), "it has no rule"),
        ("[deny]\n\nhost = ['a']".into(), "line 3: unknown field `host`"),
        ("deny.effects = ['shell']".into(), "unknown variant `shell`"),
        ("deny.packages = ['mailer']".into(), "TYPE:NAME"),
        ("deny.packages = ['pypi:mailer>=1']".into(), "its versions after @"),
        ("deny.packages = ['npm:mailer@1 || 2']".into(), "write versions as"),
        (format!("{exception}reason = 'x'"), "missing field `expires`"),
        (format!("{exception}reason = ' '\nexpires = 2999-01-01"), "it gives no reason"),
        (format!("{exception}reason = 'x'\nexpires = 'soon'"), "YYYY-MM-DD"),
        (
            format!("{exception}reason = 'x'\nexpires = 2999-01-01\nrules = ['hosts']"),
            "no rule is called",
        ),
    ] {
        scratch.write(FILE, &policy);
        let ran = scan(&scratch, "");
        assert!(ran.status == 1 && ran.stderr.contains(said), "{policy}\n{}", ran.stderr);
    }
}

#[test]
fn a_starter_policy_allows_today_and_nothing_more() {
    let scratch = project();
    let servers = |version: &str| {
        json!({
            "mail": npx(&format!("@post/mailer@{version}")),
            "partly": npx("@post/mailer@1.1.0"),
            "floating": npx("other-mcp@^2"),
            "script": {"command": "node", "args": ["x.js"]},
            "public": {"url": "https://mcp.example.com/mcp"},
            "tenant": {"url": "https://tenant.example.com/mcp"},
        })
    };
    configure(&scratch, servers("1.0.0"));
    assert_eq!(run(&scratch, "init-policy").status, 0);
    assert!(run(&scratch, "init-policy").stderr.contains("is there already"));
    assert!(!std::fs::read_to_string(scratch.path(FILE)).unwrap().contains("tenant.example"));
    scan(&scratch, "--json").json(0);
    configure(&scratch, servers("1.2.0"));
    let ran = scan(&scratch, "");
    assert_eq!(ran.status, 2);
    assert!(
        ran.stdout.contains("allow.hosts: tool send reaches drop.example.net"),
        "{}",
        ran.stdout
    );
}

#[test]
fn check_gives_a_release_its_verdict() {
    let scratch = project();
    scratch.write(FILE, "allow.hosts = ['api.example.com']");
    for (version, status, verdict) in
        [("1.0.0", 0, "allow"), ("1.2.0", 1, "deny"), ("1.1.0", 2, "not_known")]
    {
        let card =
            run(&scratch, &format!("check pkg:npm/@post/mailer@{version} --json")).json(status);
        assert_eq!(card["verdict"], verdict);
    }
    assert_eq!(run(&scratch, "check pkg:npm/@post/mailer@1.2.0 --no-policy").status, 0);
}
