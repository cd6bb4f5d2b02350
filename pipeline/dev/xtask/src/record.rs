//! The recorders, each a script in `record/`.

use anyhow::Result;

use crate::process::{Run, ScriptArgs, python};

#[derive(clap::Subcommand)]
pub enum Recorder {
    /// The JavaScript conformance servers; needs npm
    Javascript(ScriptArgs),
    /// The Python conformance servers; needs uv or pip
    Python(ScriptArgs),
    /// The Go conformance servers; needs go
    Go(ScriptArgs),
    /// The Rust conformance servers
    Rust(ScriptArgs),
    /// The Java and Kotlin conformance servers, and their class files; needs mvn and a JDK
    Jvm(ScriptArgs),
    /// The C# conformance servers, and their assemblies; needs the .NET SDK
    Dotnet(ScriptArgs),
    /// A published npm or PyPI package, run without a network
    Package(ScriptArgs),
    /// A language's idioms, on its real toolchain
    Idioms(ScriptArgs),
}

pub fn run(recorder: Recorder) -> Result<()> {
    let (name, args) = match recorder {
        Recorder::Javascript(args) => ("javascript", args),
        Recorder::Python(args) => ("python", args),
        Recorder::Go(args) => ("go", args),
        Recorder::Rust(args) => ("rust", args),
        Recorder::Jvm(args) => ("jvm", args),
        Recorder::Dotnet(args) => ("dotnet", args),
        Recorder::Package(args) => ("package", args),
        Recorder::Idioms(args) => ("idioms", args),
    };
    python(&format!("record/{name}.py")).args(args.words).run()
}
