// ticks: MathPow at pow(
function square(side) {
  return Math.pow(side, 2); // do not delete this <- other
}
