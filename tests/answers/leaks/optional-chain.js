// holder: lists (Object) . open (Array)
const lists = { open: [] }; // <- declared
function step(order) {
  lists?.open?.push(order); // <- adds
}
