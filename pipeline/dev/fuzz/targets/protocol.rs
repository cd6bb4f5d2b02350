//! The client, against a server that sends the input. Its first byte chooses stdio or HTTP.
//! Over HTTP, zero bytes separate the replies.

#![no_main]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use mcp_passport_probe::{Command, Options, Remote, Target, conformance, identify};

/// The next reply is the last.
static REPLIES: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

static ADDRESS: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port");
    let address = format!("http://{}/mcp", listener.local_addr().expect("its address"));
    std::thread::spawn(move || listener.incoming().flatten().for_each(answer));
    address
});

fn answer(stream: TcpStream) {
    let mut stream = BufReader::new(stream);
    let head = stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length = head
        .filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
        .last()
        .unwrap_or(0);
    _ = std::io::copy(&mut stream.by_ref().take(length), &mut std::io::sink());
    let reply = REPLIES.lock().expect("no panic holds it").pop().unwrap_or_default();
    _ = stream.get_mut().write_all(&reply);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((transport, sent)) = bytes.split_first() else { return };
    let mut output = tempfile::NamedTempFile::new().expect("a temporary file");
    let target = if transport % 2 == 0 {
        output.write_all(sent).expect("room for the input");
        let words =
            ["sh", "-c", r#"cat "$0"; exec cat >/dev/null"#, &output.path().to_string_lossy()]
                .map(String::from);
        Target::Stdio(Command::from_words(words).expect("a command"))
    } else {
        *REPLIES.lock().expect("no panic holds it") =
            sent.rsplit(|byte| *byte == 0).map(<[u8]>::to_vec).collect();
        Target::Http(Remote::parse(&ADDRESS).expect("an address"))
    };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    if let Ok(inventory) =
        runtime.block_on(identify(&target, &Options::within(Duration::from_millis(200))))
    {
        conformance::review(&inventory);
    }
});
