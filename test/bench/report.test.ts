import { replaceBlock } from '../../bench/report';

test('replaceBlock replaces only the text between the markers', () => {
  expect(replaceBlock('a\n<!-- cost -->\nold\n<!-- /cost -->\nb', 'cost', '$1 $&')).toBe('a\n<!-- cost -->\n\n$1 $&\n\n<!-- /cost -->\nb');
});

test('replaceBlock names the markers if the page lacks one', () => {
  expect(() => replaceBlock('<!-- cost -->', 'cost', '')).toThrow('<!-- /cost -->');
});
