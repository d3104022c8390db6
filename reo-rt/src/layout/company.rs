//! Which ports may share a step with another or with a preference, judged from the wiring alone.
//!
//! So the answer holds whoever joins or leaves, and also while a region has no list of its steps.

use reo_automata::net::{End, PartId};
use reo_automata::search::Choice;

use super::Layout;

/// A port whose steps reach more ends than this is taken to have company.
const MOST_ENDS: usize = 128;

impl Layout {
    /// For each part, whether it is a port with a step that may need another, or be preferred to another.
    pub(super) fn find_sociable(&self) -> Vec<bool> {
        let net = &*self.net;
        let mut regions = vec![(0, false); self.regions.len()];
        for part in net.parts() {
            let (ports, has_preference) = &mut regions[self.partition.region(part).index()];
            *ports += usize::from(net.kind(part).is_port());
            *has_preference |= net.kind(part).has_preference();
        }
        let is_sociable = |part| {
            let (ports, has_preference) = regions[self.partition.region(part).index()];
            net.kind(part).is_port() && (has_preference || ports > 1) && self.may_have_company(part)
        };
        net.parts().map(is_sociable).collect()
    }

    /// Follows each end that fires with one that has been reached, in any transition.
    fn may_have_company(&self, port: PartId) -> bool {
        let net = &*self.net;
        let (mut reached, mut next) = (vec![net.peer(End { part: port, index: 0 })], 0);
        while let Some(&end @ End { part, .. }) = reached.get(next) {
            if part != port && net.kind(part).is_port() || net.kind(part).has_preference() {
                return true;
            }
            for alternative in net.alternatives_at(end) {
                let transition = net.transition(part, alternative);
                if !transition.fires(end.index)
                    || (Choice { part, alternative }).is_needless(net, &self.joint)
                {
                    continue;
                }
                for index in transition.inputs.iter().chain(transition.outputs.iter()) {
                    let peer = net.peer(End { part, index });
                    if reached.len() > MOST_ENDS {
                        return true;
                    } else if index != end.index && !reached.contains(&peer) {
                        reached.push(peer);
                    }
                }
            }
            next += 1;
        }
        false
    }
}
