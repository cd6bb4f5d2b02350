//! An XML manifest as a flat list of paths and texts.

use quick_xml::events::Event;

const MAX_DEPTH: usize = 100;

/// Each element and attribute as its path below the root and its text, in document order:
/// `parent/version`, `a/@b`.
pub struct Document(Vec<(String, String)>);

impl Document {
    pub fn parse(text: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let mut nodes: Vec<(String, String)> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        loop {
            let text = match reader.read_event()? {
                Event::Eof => return Ok(Self(nodes)),
                Event::Start(element) => {
                    let name =
                        String::from_utf8_lossy(element.local_name().into_inner()).into_owned();
                    let path = open
                        .last()
                        .map_or(String::new(), |parent| format!("{}/{name}", nodes[*parent].0));
                    if open.len() >= MAX_DEPTH || path.len() > 4 * MAX_DEPTH {
                        return Err("it is nested too deeply".into());
                    }
                    open.push(nodes.len());
                    nodes.push((path.clone(), String::new()));
                    for attribute in element.attributes().with_checks(false).flatten() {
                        let name = String::from_utf8_lossy(attribute.key.into_inner());
                        nodes.push((
                            format!("{path}/@{name}"),
                            attribute.unescape_value()?.into_owned(),
                        ));
                    }
                    continue;
                }
                Event::End(_) => {
                    open.pop();
                    continue;
                }
                Event::Text(text) => text.decode()?.into_owned(),
                Event::CData(text) => text.decode()?.into_owned(),
                Event::GeneralRef(name) => {
                    quick_xml::escape::unescape(&format!("&{};", name.decode()?))
                        .unwrap_or_default()
                        .into()
                }
                _ => continue,
            };
            if let Some(element) = open.last() {
                nodes[*element].1 += &text;
            }
        }
    }

    pub fn get(&self, path: &str) -> Option<String> {
        find(&self.0, path)
    }

    /// The nodes of each element whose path ends as given.
    pub fn elements<'a>(&'a self, ending: &'a str) -> impl Iterator<Item = Element<'a>> {
        self.0.iter().enumerate().filter(move |(_, node)| node.0.ends_with(ending)).map(
            |(at, (path, _))| {
                let inside = self.0[at + 1..]
                    .iter()
                    .take_while(|node| node.0.len() > path.len() && node.0.starts_with(path));
                Element(path, &self.0[at + 1..][..inside.count()])
            },
        )
    }
}

pub struct Element<'a>(pub &'a str, &'a [(String, String)]);

impl Element<'_> {
    pub fn get(&self, child: &str) -> Option<String> {
        find(self.1, &format!("{}/{child}", self.0))
    }
}

fn find(nodes: &[(String, String)], path: &str) -> Option<String> {
    nodes
        .iter()
        .find(|node| node.0 == path && !node.1.trim().is_empty())
        .map(|node| node.1.trim().to_owned())
}
