title: Learning knots and links from their writhe
author: The linkml-utils developers
copyright: "2027"
only_build_toc_files: true

repository:
  url: ""  # The one setting for the book's address. After changing it, run `make address`.
  branch: main

execute:
  execute_notebooks: "off"  # `make book` runs them beforehand, with papermill

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
  local_extensions:
    buttons: book/_ext
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_use_ivar: true
    html_context: {default_mode: auto}
    html_theme_options: {navbar_persistent: []}
    html_static_path: [book/_static]
    html_css_files: [book.css]
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_merge_streams: true
    nb_output_stderr: error
