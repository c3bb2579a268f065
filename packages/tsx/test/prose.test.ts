import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { callsIn, compile, headings, TARGETS } from '@baton/testkit/compile'

for (const target of TARGETS) {
  test(`${target}: a cell is one line, cut at 80 characters, and a chart label is quoted when it must be`, () => {
    const of = (text) =>
      compile(
        `<TaskPipeline><TaskDef task={defineTask('S', 'a [b]')} prompt={text} /></TaskPipeline>`,
        target,
        { text },
      )
    assert.match(of('x'.repeat(80)), `| ${'x'.repeat(80)} |`)
    assert.match(of('x'.repeat(81)), `| ${'x'.repeat(77)}... |`)
    assert.match(of('a|b\nc'), /T1\["a \[b\]"\][^]*\| a\\\|b c \|/)
  })

  test(`${target}: HTML gives its Markdown, in the document and in a prompt`, () => {
    const html = `<h1>A</h1><h6>B</h6><p><b>b </b><strong>s</strong> <i>i</i> <em>e</em> <code>{'a\`b'}</code> <a href="u">l</a><br />&#123;x&#125;{/* no */}{false && 'no'}{0}</p>
    <ul><li>one<ol start={3}><li>two</li></ol></li></ul><pre><code className="language-sh">{'## x\\n\`\`\`'}</code></pre><blockquote><p>q</p><p>r</p></blockquote><hr />`
    const markdown =
      '# A\n\n###### B\n\n**b** **s** *i* *e* ``a`b`` [l](u)  \n{x}0\n\n- one\n  3. two\n\n````sh\n## x\n```\n````\n\n> q\n>\n> r\n\n---'
    assert.fixture(compile(`<>${html}</>`, target), `${markdown}\n`)
    const nested = compile(
      `<Workflow name="W" team={auditors}><h2>Own</h2><TaskDef task={scan}><Prompt>${html}</Prompt></TaskDef></Workflow>`,
      target,
    )
    assert.equal(
      [headings(nested), callsIn(nested)[0][1].description],
      [['## Workflow: W', '### Own'], markdown],
    )
  })
}

test.run()
