use mcp_passport_workstation::runner::{Runs, read};

fn runs(line: &str) -> String {
    let words = shell_words::split(line).unwrap();
    match read(&words[0], &words[1..], false) {
        Runs::Package(package) => {
            format!("{package}{}", if package.pinned { " pinned" } else { "" })
        }
        Runs::Bridge(url) => url,
        Runs::Unknown => String::new(),
    }
}

#[test]
fn each_runner_names_its_package() {
    let digest = format!("sha256:{}", "ab".repeat(32));
    for (line, expected) in [
        ("npm exec demo-mcp -- --port 1", "npm:demo-mcp"),
        ("npx -- demo-mcp", "npm:demo-mcp"),
        ("npx -y @demo/mcp@1.2.3 --registry x", "npm:@demo/mcp@1.2.3 pinned"),
        ("npx --package=demo-mcp@1.2 serve", "npm:demo-mcp@1.2"),
        ("npx --registry https://own.invalid demo-mcp", "npm:demo-mcp (own index)"),
        ("npm exec demo-mcp --registry=https://own.invalid", "npm:demo-mcp (own index)"),
        ("pnpm dlx demo-mcp@latest", "npm:demo-mcp@latest"),
        (r"'C:\Program Files\nodejs\NPX.CMD' demo-mcp", "npm:demo-mcp"),
        ("pnpm --silent dlx demo-mcp@1.2.3", "npm:demo-mcp@1.2.3 pinned"),
        ("pnpm --package=demo-mcp dlx serve", "npm:demo-mcp"),
        ("bun --bun x demo-mcp", "npm:demo-mcp"),
        ("deno run -A --allow-net=a.test npm:@demo/mcp@1.2.3 x", "npm:@demo/mcp@1.2.3 pinned"),
        ("op run --env-file=.env -- npx -y demo-mcp", "npm:demo-mcp"),
        ("doppler run -p demo -- uvx demo-mcp==1.2", "pypi:demo-mcp@1.2 pinned"),
        ("UVX demo-mcp", "pypi:demo-mcp"),
        ("cmd /c 'npx -y demo-mcp'", "npm:demo-mcp"),
        ("wsl -d Ubuntu bash -c 'uvx Demo_MCP[cli]==1.2'", "pypi:demo-mcp@1.2 pinned"),
        ("uv tool run --with extra --from demo-mcp>=1 serve", "pypi:demo-mcp@>=1"),
        ("pipx run --spec demo-mcp==2 serve", "pypi:demo-mcp@2 pinned"),
        ("docker run -i --rm -e KEY=x host:5000/team/demo:1.0", "docker:host:5000/team/demo@1.0"),
        (
            &format!("podman container run mcp/demo@{digest}"),
            &format!("docker:mcp/demo@{digest} pinned"),
        ),
        ("dnx Demo.Mcp@1.2.3 --yes", "nuget:Demo.Mcp@1.2.3 pinned"),
        ("dotnet tool exec Demo.Mcp --version 1.2.3 -- --version 9", "nuget:Demo.Mcp@1.2.3 pinned"),
        ("env A=b NPM_CONFIG_REGISTRY=x npx demo-mcp", "npm:demo-mcp (own index)"),
        ("jbang org.demo:mcp:1.0:runner", "maven:org.demo:mcp@1.0 pinned"),
        ("go run host.invalid/demo/cmd@v1.2.3", "golang:host.invalid/demo/cmd@v1.2.3 pinned"),
        (
            "npx mcp-remote@1 --header 'A: b' https://host.invalid/mcp 3334",
            "https://host.invalid/mcp",
        ),
    ] {
        assert_eq!(runs(line), expected, "{line}");
    }
}

#[test]
fn what_may_be_another_package_or_a_secret_names_none() {
    for line in [
        "npx --token hunter demo-mcp",
        "npx owner/repo",
        "npx ./demo-mcp",
        "npx github:owner/repo",
        "npx demo-mcp@npm:other",
        "npx -p one -p two serve",
        "npx 0123456789abcdef0123",
        "uvx --from git+https://host.invalid/demo demo-mcp",
        "uv run demo-mcp",
        "docker exec demo",
        "deno run -A src/main.ts",
        "deno run --token x npm:demo-mcp",
        "pnpm --silent run dlx demo-mcp",
        "op read -- npx demo-mcp",
        "go run ./cmd",
        "sh -c 'npx demo-mcp; other'",
    ] {
        assert_eq!(runs(line), "", "{line}");
    }
}
