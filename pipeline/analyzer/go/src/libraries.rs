//! The library models: Go packages of our own, built into the binary.

use std::rc::Rc;

use rust_embed::Embed;

use crate::engine::{Kept, Models};
use crate::project::manifest::{folder_of, within};
use crate::syntax::{self, Syntax};

#[derive(Embed)]
#[folder = "models"]
pub struct Files;

/// The module path under which the models import each other.
pub const MODULE: &str = "models";
/// The package whose functions are written in Rust.
pub const HOST: &str = "models/host";

pub struct Model {
    pub module: &'static str,
    pub folder: &'static str,
    pub role: &'static str,
    /// Assumed where `go.mod` names no version.
    pub newest: &'static str,
}

const fn model(
    module: &'static str,
    folder: &'static str,
    role: &'static str,
    newest: &'static str,
) -> Model {
    Model { module, folder, role, newest }
}

pub const LIBRARIES: &[Model] = &[
    model("github.com/mark3labs/mcp-go", "libraries/mcpgo", "sdk", "v1.10.0"),
    model("github.com/modelcontextprotocol/go-sdk", "libraries/gosdk", "sdk", "v1.9.1"),
    model("github.com/metoro-io/mcp-golang", "libraries/metoro", "sdk", "v0.16.0"),
    model("github.com/google/jsonschema-go", "libraries/google", "schema", "v0.4.4"),
    model("github.com/invopop/jsonschema", "libraries/invopop", "schema", "v0.14.0"),
    model("github.com/wk8/go-ordered-map", "libraries/orderedmap", "support", "v2.1.8"),
    model("github.com/pb33f/ordered-map", "libraries/orderedmap", "support", "v2.3.1"),
    model("github.com/yosida95/uritemplate", "libraries/uritemplate", "support", "v3.0.2"),
    model("github.com/spf13/cobra", "libraries/cobra", "support", "v1.10.2"),
    model("github.com/spf13/pflag", "libraries/pflag", "support", "v1.0.10"),
    model("github.com/spf13/viper", "libraries/viper", "support", "v1.21.0"),
    model("github.com/urfave/cli", "libraries/urfave", "support", "v3.4.1"),
    model("github.com/alecthomas/kong", "libraries/kong", "support", "v1.12.1"),
    model("github.com/kelseyhightower/envconfig", "libraries/envconfig", "support", "v1.4.0"),
    model("github.com/caarlos0/env", "libraries/env", "support", "v11.3.1"),
    model("github.com/joho/godotenv", "libraries/godotenv", "support", "v1.5.1"),
    model("github.com/pkg/errors", "libraries/pkgerrors", "support", "v0.9.1"),
    model("github.com/alecthomas/kingpin", "libraries/kingpin", "support", "v2.4.0"),
    model("gopkg.in/yaml.v3", "libraries/yaml", "support", "v3.0.1"),
    model("go.yaml.in/yaml", "libraries/yaml", "support", "v3.0.4"),
    model("github.com/oklog/run", "libraries/oklog", "support", "v1.2.0"),
    model("github.com/peterbourgon/ff", "libraries/ff", "support", "v3.4.0"),
    model("github.com/BurntSushi/toml", "libraries/toml", "support", "v1.5.0"),
    model("github.com/jinzhu/configor", "libraries/configor", "support", "v1.2.2"),
    model("github.com/ilyakaznacheev/cleanenv", "libraries/cleanenv", "support", "v1.5.0"),
    model("golang.org/x/sync", "libraries/xsync", "support", "v0.17.0"),
    model("github.com/samber/lo", "libraries/lo", "support", "v1.51.0"),
    model("github.com/google/go-github", "libraries/gogithub", "support", "v74.0.0"),
    model("k8s.io/client-go", "libraries/k8sclient", "support", "v0.34.0"),
    model("k8s.io/utils", "libraries/k8sutils", "support", "v0.0.0"),
];

/// The parsed files of the model in a folder.
pub fn parsed(folder: &str) -> Rc<[Syntax]> {
    thread_local! {
        static PARSED: Kept<Rc<[Syntax]>> = Kept::default();
    }
    let parse = || {
        let paths = Files::paths(folder, ".go").into_iter().filter(|it| folder_of(it) == folder);
        paths.filter_map(|path| syntax::parse(&Files::source(&path)?)).collect()
    };
    PARSED.with(|kept| kept.get_or_make(folder, parse))
}

pub fn is_standard(import: &str) -> bool {
    !import.split('/').next().unwrap_or_default().contains('.')
}

/// Whether a part of an import path only names a major version.
pub fn is_major_version(part: &str) -> bool {
    part.strip_prefix('v').is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// The folder that would hold an import's model.
pub fn folder(import: &str) -> Option<String> {
    if let Some(folder) = within(import, MODULE) {
        return Some(folder.to_owned());
    }
    if is_standard(import) {
        return Some(format!("std/{import}"));
    }
    LIBRARIES.iter().find_map(|model| {
        let parts = within(import, model.module)?
            .split('/')
            .skip_while(|part| part.is_empty() || is_major_version(part));
        Some([model.folder].into_iter().chain(parts).collect::<Vec<_>>().join("/"))
    })
}

/// The import path that a model's folder stands for.
pub fn import_path(folder: &str) -> String {
    let library =
        LIBRARIES.iter().find_map(|model| Some((model.module, folder.strip_prefix(model.folder)?)));
    library.map_or_else(
        || folder.trim_start_matches("std/").to_owned(),
        |(module, rest)| format!("{module}{rest}"),
    )
}
