// ticks: StringIndexOf at indexOf(
function position(text) {
  return text.indexOf('delete instanceof JSON.parse'); // <- other
}
