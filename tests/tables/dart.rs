//! The tables of a Dart size profile.
//!
//! `dart.heapsnapshot` holds these nodes, each with its id and size. An id's low three bits are its space.
//!
//! ```text
//! root @6, 200 B
//!   Code total @33, 40 B
//!     <instructions>: @43, 500 B
//!     owner_: Function total @25, 60 B
//!       data_: Field discount @46, dropped
//!       :replacement_data_: null @49
//!       owner_: Class _Cart@123 @17, 150 B
//!         library_: package:shop/cart.dart @9, 50 B
//! ```

use crate::assert_table;

#[test]
fn libraries_add_up_at_every_level() {
    let expected = "
        name,kind,bytes,share,depth
        package:shop,package,800,0.8,0
        package:shop/cart.dart,library,800,0.8,1
        _Cart,class,750,0.75,2
        total,function,600,0.6,3
        (its own data),,150,0.15,3
        (its own data),,50,0.05,2
        (unattributed),,200,0.2,0
    ";
    assert_table("libraries dart.heapsnapshot", expected);
}

#[test]
fn id_spaces_count_nodes_and_bytes() {
    let expected = "
        space,count,self_bytes
        isolate text,1,500
        snapshot,5,300
        artificial,2,200
    ";
    assert_table("id-spaces dart.heapsnapshot", expected);
}

#[test]
fn dropped_references_name_their_replacement() {
    let expected = "
        name,type,id,edge,referrer,replacement
        discount,Field,46,data_,total,null
    ";
    assert_table("dropped dart.heapsnapshot", expected);
}
