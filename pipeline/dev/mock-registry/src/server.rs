//! The HTTP server. It works on bare sockets, because it has to be able to break HTTP.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, RwLock, RwLockWriteGuard};

use percent_encoding::percent_decode_str;
use serde_json::Value as Json;

use crate::{Quotas, World, archives, routes};

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    /// Decoded.
    pub path: String,
    pub query: BTreeMap<String, String>,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    /// The status that it got; 0 for a broken connection.
    pub status: u16,
    /// It was answered with a whole package archive.
    pub got_archive: bool,
}

impl Request {
    pub(crate) fn text(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    pub(crate) fn number(&self, name: &str, default: usize) -> usize {
        self.text(name).parse().unwrap_or(default)
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    is_archive: bool,
}

impl Response {
    pub fn status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::status(200).body(body)
    }

    pub fn json(value: Json) -> Self {
        Self::ok(value.to_string())
    }

    pub fn redirect(url: &str) -> Self {
        Self::status(302).header("Location", url)
    }

    pub(crate) fn archive(bytes: Vec<u8>) -> Self {
        Self { is_archive: true, ..Self::ok(bytes) }
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }
}

#[derive(Clone, Debug)]
pub enum Fault {
    Answer(Response),
    /// The connection closes before any reply.
    Reset,
    /// Half of the promised body is sent.
    Truncate,
    /// Half of the body is sent with no length, so that only its content shows the loss.
    TruncateSilently,
    /// Half of the body is sent, and then nothing until the client gives up.
    Stall,
}

impl Fault {
    /// Draws a fault for one call in `one_in`.
    pub fn at_random(one_in: u64, seed: u64) -> impl FnMut() -> Option<Self> {
        let faults = [
            Self::Answer(
                Response::status(429).header("Retry-After", 0).body("<html>Slow down</html>"),
            ),
            Self::Answer(Response::status(500)),
            Self::Answer(Response::status(503)),
            Self::Reset,
            Self::Truncate,
            Self::Stall,
        ];
        let mut count = 0;
        move || {
            count += 1;
            let draw = u64::from_str_radix(
                &archives::sha1(format!("{seed} {count}").as_bytes())[..12],
                16,
            )
            .unwrap();
            draw.is_multiple_of(one_in)
                .then(|| faults[(draw / one_in) as usize % faults.len()].clone())
        }
    }
}

type Saboteur = Box<dyn FnMut(&Request) -> Option<Fault> + Send>;

#[derive(Default)]
struct Shared {
    world: RwLock<World>,
    log: Mutex<Option<Vec<Request>>>,
    saboteur: Mutex<Option<Saboteur>>,
    quotas: Mutex<Option<Quotas>>,
    is_closed: AtomicBool,
}

pub struct Mock {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Mock {
    pub fn start(world: World) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let shared = Arc::new(Shared {
            world: world.into(),
            log: Some(Vec::new()).into(),
            ..Shared::default()
        });
        let served = shared.clone();
        std::thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !served.is_closed.load(Ordering::SeqCst))
            {
                let shared = served.clone();
                std::thread::spawn(move || serve(&shared, &format!("http://{address}"), &stream));
            }
        });
        Self { address, shared }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Every endpoint, each as `NAME=URL`.
    pub fn endpoints(&self) -> Vec<String> {
        routes::ENDPOINTS.iter().map(|name| format!("{name}={}/{name}", self.url())).collect()
    }

    pub fn world(&self) -> RwLockWriteGuard<'_, World> {
        self.shared.world.write().unwrap()
    }

    /// The requests since the last call.
    pub fn take_log(&self) -> Vec<Request> {
        self.shared.log.lock().unwrap().replace(Vec::new()).unwrap_or_default()
    }

    /// There are none unless they are set.
    pub fn quotas(&self) -> MutexGuard<'_, Option<Quotas>> {
        self.shared.quotas.lock().unwrap()
    }

    pub fn keep_no_log(&self) {
        *self.shared.log.lock().unwrap() = None;
    }

    /// Decides each request's fault from now on.
    pub fn sabotage(&self, saboteur: impl FnMut(&Request) -> Option<Fault> + Send + 'static) {
        *self.shared.saboteur.lock().unwrap() = Some(Box::new(saboteur));
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        _ = TcpStream::connect(self.address);
    }
}

fn serve(shared: &Shared, origin: &str, mut stream: &TcpStream) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut reader = BufReader::new(stream);
    loop {
        let mut request = read_request(&mut reader)?;
        let mut fault =
            shared.saboteur.lock().unwrap().as_mut().and_then(|saboteur| saboteur(&request));
        let admitted = shared.quotas.lock().unwrap().as_mut().map(|quotas| quotas.admit(&request));
        let mut response = match (fault.take_if(|it| matches!(it, Fault::Answer(_))), admitted) {
            (Some(Fault::Answer(response)), _) | (_, Some(Err(response))) => response,
            (_, told) => {
                let answer = routes::answer(&shared.world.read().unwrap(), origin, &request);
                let mut answer = answer.unwrap_or(Response::status(404));
                answer.headers.extend(told.into_iter().flatten().flat_map(|told| told.headers));
                answer
            }
        };
        if response.status == 200 && !response.is_archive {
            let tag = format!("\"{}\"", archives::sha1(&response.body));
            if request.header("if-none-match") == tag {
                response.status = 304;
                response.body = Vec::new();
            }
            response = response.header("ETag", tag);
        }
        let mut reply = format!("HTTP/1.1 {} Mock\r\n", response.status);
        reply.extend(response.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        if !matches!(fault, Some(Fault::TruncateSilently)) {
            reply += &format!("Content-Length: {}\r\n", response.body.len());
        }
        let sent = if request.method == "HEAD" {
            0
        } else {
            response.body.len() / if fault.is_some() { 2 } else { 1 }
        };
        (request.status, request.got_archive) =
            if fault.is_some() { (0, false) } else { (response.status, response.is_archive) };
        shared.log.lock().unwrap().iter_mut().for_each(|log| log.push(request.clone()));
        if matches!(fault, Some(Fault::Reset)) {
            return None;
        }
        stream.write_all(&[reply.as_bytes(), b"\r\n", &response.body[..sent]].concat()).ok()?;
        match fault {
            Some(Fault::Stall) => return reader.read(&mut [0]).ok().map(drop),
            Some(_) => return None,
            None => {}
        }
    }
}

fn read_request(reader: &mut impl BufRead) -> Option<Request> {
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let mut words = first.split(' ');
    let method = words.next()?.to_owned();
    let target = words.next()?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    let header = |line: String| {
        line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    };
    let request = Request {
        method,
        path: decode(path),
        query: pairs.map(|(name, value)| (decode(name), decode(value))).collect(),
        headers: lines.filter_map(header).collect(),
        ..Request::default()
    };
    reader.read_exact(&mut vec![0; request.header("content-length").parse().unwrap_or(0)]).ok()?;
    Some(request)
}
