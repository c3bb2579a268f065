import './controls/follow-scroll.js'
import { runPage } from './runtime/loop.js'

runPage(document.body)
