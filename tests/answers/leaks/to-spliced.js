// holder: seen (Array)
let seen = []; // <- declared
function note(x) {
  seen = seen.toSpliced(seen.length, 0, x); // <- adds
}
function forget(index) {
  seen = seen.toSpliced(index, 1);
}
function replace(index, x) {
  seen = seen.toSpliced(index, 1, x);
}
