import { html } from './markup';

export const TIMELINE_STYLE = html`<style>
:root { color-scheme: light dark; --text: #1c2430; --dim: #5d6878; --line: #dfe3e9; --background: #fff; --highlight: #f4f6f9;
  --created: #2f7fc1; --updated: #1a9682; --deleted: #8a6bb8; --waiting: #b97a00; --failed: #d2321f; --columns: 15rem 1fr 6.5rem }
@media (prefers-color-scheme: dark) {
  :root { --text: #e4e8ee; --dim: #9aa5b4; --line: #333c49; --background: #14181f; --highlight: #1d232c; --created: #5aa7e6; --failed: #ff6b57 }
}
@media (max-width: 50rem) { :root { --columns: 8rem 1fr 3.5rem } }
body { font: 14px/1.45 system-ui, sans-serif; color: var(--text); background: var(--background); max-width: 80rem; margin: 0 auto; padding: 1.25rem 1.75rem 2rem }
h1 { font-size: 1.45rem; margin: 0 }
h2 { font-size: 1.1rem; margin: 1.75rem 0 .15rem; overflow-wrap: anywhere }
h3 { font-size: inherit; margin: 0 }
p { margin: .2rem 0; overflow-wrap: anywhere }
small, .dim, .axis { color: var(--dim) }
small { display: block; font-size: .8rem }
.created { color: var(--created) } .updated { color: var(--updated) } .deleted { color: var(--deleted) } .failed { color: var(--failed) }
.waiting { color: var(--waiting) }
.legend::before { content: ''; display: inline-block; width: .75em; height: .75em; margin: 0 .35em 0 1em; background: currentColor }
.reason { border-left: 3px solid var(--failed); background: var(--highlight); padding: .5rem .75rem; margin: .5rem 0 }
.row { display: grid; grid-template-columns: var(--columns); column-gap: .75rem; align-items: center; padding: 0 .5rem }
.row > :first-child { overflow-wrap: anywhere }
.row > :nth-child(3) { text-align: right; font-variant-numeric: tabular-nums }
.wave { background: var(--highlight); margin-top: .35rem }
summary.row { cursor: pointer; border-bottom: 1px solid var(--line) }
summary.row:hover { background: var(--highlight) }
.name::before { content: '\\25B8  '; color: var(--dim) } [open] .name::before { content: '\\25BE  ' }
svg { display: block; width: 100%; overflow: visible; fill: currentColor }
line { stroke: var(--line) }
.axis { position: sticky; top: 0; background: var(--background); font-size: .8rem; margin-top: .5rem }
.instances { max-height: 24rem; overflow: auto; margin: .25rem 0 .75rem 1.5rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .1rem 1.25rem .1rem 0; vertical-align: top }
td:nth-child(2), td:nth-child(3) { white-space: nowrap }
th { position: sticky; top: 0; background: var(--background) }
</style>`;
