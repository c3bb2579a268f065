import { routeAt } from './app/pages.js'
import './controls/follow-scroll.js'
import { loadPage } from './runtime/load-page.js'
import { runPage } from './runtime/loop.js'

const path = location.pathname

loadPage(routeAt(path).name).then(
  () => runPage(document.body, path),
  () => document.body.append('Part of the page did not load. Reload to try again.'),
)
