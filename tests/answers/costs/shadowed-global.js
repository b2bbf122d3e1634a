// ticks: FindEntry at parse(text)
function read(JSON, text) {
  return JSON.parse(text); // <- other
}
