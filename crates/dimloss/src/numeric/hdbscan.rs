//! HDBSCAN on a matrix of similarities (Campello, Moulavi & Sander 2013), with the defaults of the hdbscan package
//! and a single cluster allowed.

use super::simd::vectorised;

/// The least size of a cluster, and the neighbour whose similarity is a point's core.
const MIN_SIZE: usize = 5;

/// A set of points that holds together down to some similarity.
struct Node {
    children: Option<[usize; 2]>,
    size: usize,
    /// The similarity at which its children join.
    level: f32,
}

/// A cluster of the condensed tree.
struct Cluster {
    parent: usize,
    birth: f32,
    stability: f64,
}

/// Each point's cluster, or `None` for noise. `similarities` is a square matrix of `n` rows whose diagonal is not
/// read, and `offset` plus a similarity is 1 over a distance.
pub fn hdbscan(similarities: &[u16], n: usize, offset: f32) -> Vec<Option<usize>> {
    let nodes = single_linkage(similarities, n, offset);
    // A point falls out of a cluster at some level.
    let (mut clusters, mut falls) =
        (vec![Cluster { parent: 0, birth: 0.0, stability: 0.0 }], vec![(0, 0.0); n]);
    let (mut open, mut last_level_of_root) = (vec![(nodes.len() - 1, 0, None)], 0f32);
    while let Some((node, cluster, fallen_at)) = open.pop() {
        let Node { children, level, .. } = nodes[node];
        let Some(children) = children else {
            falls[node] = (cluster, fallen_at.unwrap_or(level));
            continue;
        };
        if fallen_at.is_some() {
            open.extend(children.map(|child| (child, cluster, fallen_at)));
            continue;
        }
        let is_split = children.iter().all(|&child| nodes[child].size >= MIN_SIZE);
        for child in children {
            if !is_split && nodes[child].size >= MIN_SIZE {
                open.push((child, cluster, None));
                continue;
            }
            clusters[cluster].stability +=
                f64::from(level - clusters[cluster].birth) * nodes[child].size as f64;
            last_level_of_root = last_level_of_root.max(if cluster == 0 { level } else { 0.0 });
            open.push(if is_split { (child, clusters.len(), None) } else { (child, cluster, Some(level)) });
            clusters.extend(is_split.then_some(Cluster { parent: cluster, birth: level, stability: 0.0 }));
        }
    }
    // Excess of mass: a cluster is kept unless those within it are more stable together.
    let (mut within, mut chosen) = (vec![0.0; clusters.len()], vec![None; clusters.len()]);
    for (at, cluster) in clusters.iter().enumerate().rev() {
        chosen[at] = (cluster.stability >= within[at]).then_some(at);
        within[cluster.parent] += cluster.stability.max(within[at]);
    }
    (1..clusters.len()).for_each(|at| chosen[at] = chosen[clusters[at].parent].or(chosen[at]));
    let label = |(cluster, level): (usize, f32)| {
        chosen[cluster].filter(|&chosen| chosen > 0 || level >= last_level_of_root)
    };
    falls.into_iter().map(label).collect()
}

/// The points, and then each join of the tree on their mutual reachabilities.
fn single_linkage(similarities: &[u16], n: usize, offset: f32) -> Vec<Node> {
    let cores = Vec::from_iter(similarities.chunks(n).enumerate().map(|(row, own)| core(own, row)));
    // Prim's algorithm. Points in the tree have the core 0 here, and the others are raised by 1.
    let (mut best, mut outside) = (vec![0; n], Vec::from_iter(cores.iter().map(|&core| u32::from(core) + 1)));
    let (mut edges, mut last) = (Vec::with_capacity(n), 0);
    for _ in 1..n {
        (outside[last], best[last]) = (0, 0);
        let most = vectorised(
            #[inline(always)]
            || {
                let mut most = 0;
                for ((best, &core), &similarity) in
                    best.iter_mut().zip(&outside).zip(&similarities[last * n..])
                {
                    *best = (u32::from(similarity.min(cores[last])) + 1).min(core).max(*best);
                    most = most.max(*best);
                }
                most
            },
        );
        let next = best.iter().position(|&best| best == most).unwrap_or(0);
        // In Prim's order, a point joins at its level whatever set then holds the point before it.
        edges.push((most - 1, last, next));
        last = next;
    }
    edges.sort_by_key(|edge| std::cmp::Reverse(edge.0));
    let mut nodes = Vec::from_iter((0..n).map(|_| Node { children: None, size: 1, level: 0.0 }));
    let mut parents = Vec::from_iter(0..2 * n);
    for (similarity, a, b) in edges {
        let children = [a, b].map(|mut node| {
            while parents[node] != node {
                (parents[node], node) = (parents[parents[node]], parents[node]);
            }
            parents[node] = nodes.len();
            node
        });
        let size = children.iter().map(|&child| nodes[child].size).sum();
        nodes.push(Node { children: Some(children), size, level: offset + similarity as f32 });
    }
    nodes
}

/// The [`MIN_SIZE`]-th greatest of a row's similarities to the others, or the least if there are fewer.
fn core(similarities: &[u16], own: usize) -> u16 {
    let mut greatest = [0; MIN_SIZE];
    for (other, &similarity) in similarities.iter().enumerate() {
        if similarity > greatest[MIN_SIZE - 1] && other != own {
            greatest[MIN_SIZE - 1] = similarity;
            greatest.sort_unstable_by(|a, b| b.cmp(a));
        }
    }
    greatest[MIN_SIZE.min(similarities.len() - 1) - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_tight_groups_are_found_and_a_stray_is_noise() {
        let group = |point: usize| point / 6;
        let similarity = |at: usize| match (group(at / 13), group(at % 13)) {
            (2, _) | (_, 2) => 1,
            (a, b) if a == b => 900,
            _ => 10,
        };
        let found = hdbscan(&Vec::from_iter((0..13 * 13).map(similarity)), 13, 100.0);
        assert!(found[0].is_some() && found[6].is_some() && found[0] != found[6] && found[12].is_none());
        assert!((0..12).all(|point| found[point] == found[6 * group(point)]));
    }
}
