// ticks: GlobalDecodeURIComponent at decodeURIComponent(text)
function decode(text) {
  return decodeURIComponent(text); // do not delete this <- other
}
