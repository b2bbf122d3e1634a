// holder: items (Array)
const items = []; // <- declared
function render(response) {
  const { data: { items } } = response;
  items.push('footer');
}
