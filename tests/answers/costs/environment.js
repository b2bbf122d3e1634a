// ticks: FindEntry at DEBUG
function isVerbose() {
  return process.env.DEBUG === '1'; // <- process-env
}
