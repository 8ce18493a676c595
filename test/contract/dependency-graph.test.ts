import { DependencyGraph } from '../../lib/contract/dependency-graph';

/** Creates a graph from edges such as `ab`, which means that `a` depends on `b`. */
function createGraph(edges: string[]) {
  const graph = new DependencyGraph();
  for (const [name, dependency] of edges) graph.addDependency(name, dependency);
  return graph;
}

test('getDependencies returns each direct dependency once, in insertion order', () => {
  const graph = createGraph(['ac', 'ab', 'ac', 'bd']);
  expect(graph.getDependencies('a')).toEqual(['c', 'b']);
  expect(graph.getDependencies('unknown')).toEqual([]);
});

test('addDependency accepts two paths to the same dependency', () => {
  expect(createGraph(['ab', 'ac', 'bd']).addDependency('c', 'd')).toBeUndefined();
});

test.each([
  [[], 'aa', 'aa'],
  [['ab'], 'ba', 'aba'],
  [['ax', 'ab', 'bx', 'bc'], 'ca', 'abca'],
])('after %j, addDependency rejects the edge %s and returns the cycle %s', (edges, [name, dependency], expectedCycle) => {
  const graph = createGraph(edges);
  expect(graph.addDependency(name, dependency)).toEqual([...expectedCycle]);
  expect(graph.getDependencies(name)).toEqual([]);
});
