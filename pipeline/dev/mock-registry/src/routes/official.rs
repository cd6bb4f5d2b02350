use serde_json::json;

use super::Call;
use crate::Response;
use crate::world::time;

pub(super) fn servers(Call { world, request, path, .. }: Call) -> Option<Response> {
    let rest = path.strip_prefix("v0.1/servers")?;
    let name = rest.strip_prefix('/').and_then(|rest| rest.strip_suffix("/versions"));
    let size = if name.is_some() { usize::MAX } else { request.number("limit", 30).min(100) };
    let mut rows = world.entries.iter().filter(|(key, (row, serial))| {
        key.as_str() > request.text("cursor")
            && time(*serial).to_string().as_str() >= request.text("updated_since")
            && name.is_none_or(|name| row["server"]["name"] == name)
    });
    let page: Vec<_> = rows.by_ref().take(size).collect();
    let next = page.last().filter(|_| rows.next().is_some()).map(|(key, _)| key);
    let servers = Vec::from_iter(page.iter().map(|(_, (row, _))| row));
    let reply = json!({"servers": servers, "metadata": {"count": page.len(), "nextCursor": next}});
    (name.is_none() || !page.is_empty()).then(|| Response::json(reply))
}
