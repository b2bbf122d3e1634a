// holder: sessions (Array)
let sessions = []; // <- declared
function tidy() {
  sessions = sessions.sort((a, b) => a.start - b.start);
}
function open(session) {
  sessions.push(session); // <- adds
  tidy();
}
