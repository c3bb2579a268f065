import { runPage } from './runtime/loop.js'

runPage(document.body)
