//! Which distribution supplies a module that has neither source nor a model, and whether it is
//! installed.

use mcp_passport_manifest::python::{Manifest, normalize};

pub enum Presence {
    Standard,
    Installed(String),
    /// Declared only for an extra.
    Optional(String),
    Undeclared(String),
    /// It is there on some platforms or Python versions, or may come with another library.
    Uncertain(Option<String>),
}

/// Standard modules that only some platforms, builds or versions have.
const UNCERTAIN_MODULES: &[&str] = &[
    "_winapi",
    "aifc",
    "annotationlib",
    "asynchat",
    "asyncore",
    "audioop",
    "cgi",
    "cgitb",
    "chunk",
    "compression",
    "crypt",
    "curses",
    "distutils",
    "fcntl",
    "grp",
    "imghdr",
    "imp",
    "mailcap",
    "msvcrt",
    "nis",
    "nntplib",
    "nt",
    "ossaudiodev",
    "pipes",
    "posix",
    "pty",
    "pwd",
    "readline",
    "resource",
    "sndhdr",
    "spwd",
    "sunau",
    "syslog",
    "telnetlib",
    "termios",
    "tkinter",
    "tty",
    "turtle",
    "uu",
    "winreg",
    "winsound",
    "xdrlib",
];

const STANDARD_MODULES: &[&str] = &[
    "__future__",
    "_thread",
    "abc",
    "aifc",
    "argparse",
    "array",
    "ast",
    "asyncio",
    "atexit",
    "audioop",
    "base64",
    "bdb",
    "binascii",
    "bisect",
    "builtins",
    "bz2",
    "cProfile",
    "calendar",
    "cgi",
    "cgitb",
    "chunk",
    "cmath",
    "cmd",
    "code",
    "codecs",
    "codeop",
    "collections",
    "colorsys",
    "compileall",
    "concurrent",
    "configparser",
    "contextlib",
    "contextvars",
    "copy",
    "copyreg",
    "crypt",
    "csv",
    "ctypes",
    "curses",
    "dataclasses",
    "datetime",
    "dbm",
    "decimal",
    "difflib",
    "dis",
    "doctest",
    "email",
    "encodings",
    "ensurepip",
    "enum",
    "errno",
    "faulthandler",
    "fcntl",
    "filecmp",
    "fileinput",
    "fnmatch",
    "fractions",
    "ftplib",
    "functools",
    "gc",
    "genericpath",
    "getopt",
    "getpass",
    "gettext",
    "glob",
    "graphlib",
    "grp",
    "gzip",
    "hashlib",
    "heapq",
    "hmac",
    "html",
    "http",
    "imaplib",
    "imghdr",
    "importlib",
    "inspect",
    "io",
    "ipaddress",
    "itertools",
    "json",
    "keyword",
    "linecache",
    "locale",
    "logging",
    "lzma",
    "mailbox",
    "mailcap",
    "marshal",
    "math",
    "mimetypes",
    "mmap",
    "modulefinder",
    "multiprocessing",
    "netrc",
    "nis",
    "nntplib",
    "ntpath",
    "nturl2path",
    "numbers",
    "opcode",
    "operator",
    "optparse",
    "os",
    "ossaudiodev",
    "pathlib",
    "pdb",
    "pickle",
    "pickletools",
    "pipes",
    "pkgutil",
    "platform",
    "plistlib",
    "poplib",
    "posix",
    "posixpath",
    "pprint",
    "profile",
    "pstats",
    "pty",
    "pwd",
    "py_compile",
    "pyclbr",
    "pydoc",
    "pydoc_data",
    "pyexpat",
    "queue",
    "quopri",
    "random",
    "re",
    "readline",
    "reprlib",
    "resource",
    "rlcompleter",
    "runpy",
    "sched",
    "secrets",
    "select",
    "selectors",
    "shelve",
    "shlex",
    "shutil",
    "signal",
    "site",
    "smtplib",
    "sndhdr",
    "socket",
    "socketserver",
    "spwd",
    "sqlite3",
    "sre_compile",
    "sre_constants",
    "sre_parse",
    "ssl",
    "stat",
    "statistics",
    "string",
    "stringprep",
    "struct",
    "subprocess",
    "sunau",
    "symtable",
    "sys",
    "sysconfig",
    "syslog",
    "tabnanny",
    "tarfile",
    "telnetlib",
    "tempfile",
    "termios",
    "textwrap",
    "threading",
    "time",
    "timeit",
    "tkinter",
    "token",
    "tokenize",
    "tomllib",
    "trace",
    "traceback",
    "tracemalloc",
    "tty",
    "turtle",
    "types",
    "typing",
    "unicodedata",
    "unittest",
    "urllib",
    "uu",
    "uuid",
    "venv",
    "warnings",
    "wave",
    "weakref",
    "webbrowser",
    "wsgiref",
    "xdrlib",
    "xml",
    "xmlrpc",
    "zipapp",
    "zipfile",
    "zipimport",
    "zlib",
    "zoneinfo",
];

/// Modules whose distribution's name cannot be guessed from their own.
const DISTRIBUTIONS: &[(&str, &str)] = &[
    ("PIL", "pillow"),
    ("attr", "attrs"),
    ("bs4", "beautifulsoup4"),
    ("bson", "pymongo"),
    ("cv2", "opencv-python"),
    ("fitz", "pymupdf"),
    ("googleapiclient", "google-api-python-client"),
    ("pkg_resources", "setuptools"),
    ("sklearn", "scikit-learn"),
    ("skimage", "scikit-image"),
    ("Bio", "biopython"),
    ("Crypto", "pycryptodome"),
];

/// What the MCP SDKs bring with them.
const WITH_THE_SDK: &[&str] = &[
    "attr",
    "attrs",
    "certifi",
    "h11",
    "httpcore",
    "httpx",
    "httpx_sse",
    "idna",
    "jsonschema",
    "multipart",
    "sniffio",
    "sse_starlette",
    "starlette",
    "uvicorn",
];

/// What most other libraries bring with them.
const WITH_MOST_LIBRARIES: &[&str] =
    &["botocore", "dateutil", "numpy", "packaging", "requests", "six", "urllib3"];

pub fn is_standard(module: &str) -> bool {
    STANDARD_MODULES.contains(&module)
}

/// Whether a distribution's name is a module's with the usual trimmings, as `python-dateutil` and
/// `gitpython` are.
fn is_named_after(distribution: &str, module: &str) -> bool {
    let bare = distribution.replace('-', "");
    let bare = ["python", "py"]
        .iter()
        .find_map(|it| bare.strip_prefix(it).or(bare.strip_suffix(it)))
        .unwrap_or(&bare);
    bare == module.replace('-', "") || format!("-{distribution}-").contains(&format!("-{module}-"))
}

pub fn presence(manifest: &Manifest, module: &str) -> Presence {
    let top = module.split('.').next().unwrap_or(module);
    if UNCERTAIN_MODULES.contains(&top) {
        return Presence::Uncertain(None);
    }
    if is_standard(top) {
        return Presence::Standard;
    }
    let known = DISTRIBUTIONS
        .iter()
        .find(|(name, _)| *name == top)
        .map(|(_, distribution)| (*distribution).to_owned());
    let guess = known.unwrap_or_else(|| normalize(module));
    let requirements = &manifest.dependencies.requirements;
    let declared =
        requirements.iter().filter(|it| it.name == guess || is_named_after(&it.name, &guess));
    let is_brought_along = WITH_THE_SDK.contains(&top)
        || (WITH_MOST_LIBRARIES.contains(&top) && requirements.len() > 2);
    match declared.min_by_key(|it| (!it.is_installed(), it.name != guess)) {
        Some(requirement) if !requirement.is_installed() && !is_brought_along => {
            Presence::Optional(requirement.name.clone())
        }
        Some(requirement) => Presence::Installed(requirement.name.clone()),
        None if WITH_THE_SDK.contains(&top) && !requirements.is_empty() => {
            Presence::Installed(guess)
        }
        None if is_brought_along || requirements.is_empty() => Presence::Uncertain(Some(guess)),
        None => Presence::Undeclared(guess),
    }
}
