//! Made-up files of extreme shape, in any size.

use std::fmt::Write;

const LOG_HEAD: &str = "v8-version,13,6,0,0,0\ncode-creation,JS,9,1,0x100,8,f /app.js:1:1,0x1,~\n\
                        map-create,1,0x8\nmap,InitialMap,1,0x0,0x8,0x100,1,5,,Wide\n";

/// One map with `count` children, all of which one site has seen.
pub fn wide_log(count: usize) -> String {
    (1..=count).fold(LOG_HEAD.to_owned(), |mut log, nth| {
        let address = 8 + 72 * nth;
        writeln!(
            log,
            "map-create,{nth},{address:#x}\nmap,Transition,{nth},0x8,{address:#x},0x100,2,3,,p{nth}"
        )
        .unwrap();
        writeln!(log, "LoadIC,0x100,{nth},3,5,N,N,{address:#x},id,,").unwrap();
        log
    })
}

/// An object with `count` children.
pub fn wide_heap(count: usize) -> String {
    snapshot(count, |node| {
        if node == 1 {
            (2..count + 2).collect()
        } else {
            Vec::new()
        }
    })
}

/// A doubly linked list of `count` objects.
pub fn deep_heap(count: usize) -> String {
    snapshot(count, |node| {
        [node + 1, node - 1]
            .into_iter()
            .filter(|link| (2..count + 2).contains(link))
            .collect()
    })
}

/// Node 0 is the root and node 1 the global object.
fn snapshot(count: usize, targets: impl Fn(usize) -> Vec<usize>) -> String {
    let (mut nodes, mut edges, mut edge_count) = ("0,0,1,0,1".to_owned(), "0,1,5".to_owned(), 1);
    for node in 1..count + 2 {
        let targets = targets(node);
        write!(
            nodes,
            "\n,1,{},{},{},{}",
            node.min(2),
            2 * node + 1,
            16 + node % 64,
            targets.len()
        )
        .unwrap();
        targets
            .iter()
            .for_each(|target| write!(edges, "\n,1,3,{}", 5 * target).unwrap());
        edge_count += targets.len();
    }
    let meta = r#"{"node_fields":["type","name","id","self_size","edge_count"],"node_types":[["synthetic","object"]],
        "edge_fields":["type","name_or_index","to_node"],"edge_types":[["shortcut","property"]]}"#;
    let header = format!(
        r#"{{"meta":{meta},"node_count":{},"edge_count":{edge_count}}}"#,
        count + 2
    );
    format!(
        r#"{{"snapshot":{header},"nodes":[{nodes}],"edges":[{edges}],"strings":["","global","Item","link"]}}"#
    )
}
