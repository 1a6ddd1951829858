@param String text
@param String label
<div class="copyable"><code class="select-all" data-copy-source>${text}</code><button type="button" data-copy aria-label="Copy ${label}" data-script-rendered>Copy</button></div>
