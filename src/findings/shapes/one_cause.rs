//! Findings of two rules that are one cause.

use super::ShapeKind;
use crate::base::{HashMap, HashSet};
use crate::findings::{Finding, FindingKind};

/// A property that is added late also lands at different places in the order. Setting it early cures both, so an order
/// is dropped if a late property has its line and most of its sites.
pub fn drop_orders_of_late_properties(findings: &mut Vec<Finding>) {
    let sites_of =
        |finding: &Finding| -> HashSet<_> { finding.sites().iter().map(|site| site.id).collect() };
    let late_sites_by_line: HashMap<_, _> = findings
        .iter()
        .filter(|finding| finding.kind() == FindingKind::Shape(ShapeKind::LateProperty))
        .map(|finding| (finding.location().statement(), sites_of(finding)))
        .collect();
    let follows_from_late_property = |order: &Finding| {
        let Some(late_sites) = late_sites_by_line.get(&order.location().statement()) else {
            return false;
        };
        let shared = sites_of(order).intersection(late_sites).count();
        shared * 2 > order.sites().len()
    };
    findings.retain(|finding| {
        finding.kind() != FindingKind::Shape(ShapeKind::PropertyOrder)
            || !follows_from_late_property(finding)
    });
}
