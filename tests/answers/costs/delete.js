// ticks: FindEntry at delete session
function logOut(session) {
  delete session.token; // <- dictionary-mode
}
