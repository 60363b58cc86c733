//! Communities of the neighbour graph, by the Louvain method (Blondel et al. 2008). They are only candidates:
//! a group may be cut into many, but one should seldom span two groups.

use crate::audit::partition::Partition;
use crate::space::neighbors::Neighbors;

/// Few links keep the communities from reaching across narrow gaps.
const LINKS: usize = 8;
/// Above 1, communities are smaller than plain modularity would make them.
const RESOLUTION: f64 = 1.5;
const MAX_SWEEPS: usize = 20;

/// Each node's links and their weights, listed at both ends.
type Links = Vec<Vec<(usize, f64)>>;

pub(super) fn louvain(neighbors: &Neighbors) -> Partition {
    let mut links: Links = vec![Vec::new(); neighbors.len()];
    for row in 0..neighbors.len() {
        for near in neighbors.of(row).iter().take(LINKS) {
            links[row].push((near.index, 1.0));
            links[near.index].push((row, 1.0));
        }
    }
    let mut node_of: Vec<usize> = (0..neighbors.len()).collect();
    loop {
        let communities = Partition::by_key(move_nodes(&links).into_iter().map(Some));
        let communities = communities.largest_first(|_, nodes| nodes.len());
        if communities.len() == links.len() {
            return Partition::by_key(node_of.into_iter().map(Some));
        }
        let community_of: Vec<usize> = communities.of.into_iter().flatten().collect();
        node_of.iter_mut().for_each(|node| *node = community_of[*node]);
        let contract = |nodes: &Vec<usize>| {
            let all = nodes.iter().flat_map(|&node| &links[node]);
            let mut all: Vec<_> = all.map(|&(to, weight)| (community_of[to], weight)).collect();
            all.sort_by_key(|link| link.0);
            all.chunk_by(|a, b| a.0 == b.0)
                .map(|run| (run[0].0, run.iter().map(|link| link.1).sum()))
                .collect()
        };
        links = communities.parts.iter().map(contract).collect();
    }
}

/// Moves each node in turn to the community that raises the modularity most, until none moves.
fn move_nodes(links: &Links) -> Vec<usize> {
    let degrees: Vec<f64> = links.iter().map(|links| links.iter().map(|link| link.1).sum()).collect();
    let total: f64 = degrees.iter().sum();
    let mut community: Vec<usize> = (0..links.len()).collect();
    let (mut volumes, mut shared) = (degrees.clone(), vec![0.0; links.len()]);
    for _ in 0..MAX_SWEEPS {
        let mut moved = false;
        for (node, own) in links.iter().enumerate() {
            let others = || own.iter().filter(|link| link.0 != node);
            others().for_each(|&(to, weight)| shared[community[to]] += weight);
            volumes[community[node]] -= degrees[node];
            let gain = |to: usize| shared[to] - RESOLUTION * volumes[to] * degrees[node] / total;
            let best = others()
                .map(|link| community[link.0])
                .fold(community[node], |best, to| if gain(to) > gain(best) { to } else { best });
            others().for_each(|link| shared[community[link.0]] = 0.0);
            moved |= best != community[node];
            community[node] = best;
            volumes[best] += degrees[node];
        }
        if !moved {
            break;
        }
    }
    community
}
