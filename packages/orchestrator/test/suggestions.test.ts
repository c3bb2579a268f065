import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { bestPaths } from '../src/features/chat/suggestions.js'

test("files are offered by their name's start, then their name, then their path, in any case", () => {
  const paths = ['cart/index.ts', 'src/shopping-cart.ts', 'src/deep/Cart.ts', 'README.md']
  assert.equal(bestPaths(paths, 'CART'), [
    'src/deep/Cart.ts',
    'src/shopping-cart.ts',
    'cart/index.ts',
  ])
  assert.equal(bestPaths(['cafe\u0301.md'], 'caf\u00e9'), ['cafe\u0301.md'])
})

test('no text offers the shortest paths, and never more than 50', () => {
  const paths = Array.from({ length: 200 }, (_, number) => `${'a'.repeat(200 - number)}.ts`)
  assert.equal([bestPaths(paths, '').length, bestPaths(paths, '')[0]], [50, 'a.ts'])
})

test.run()
