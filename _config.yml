title: Unmix
author: the Unmix authors
copyright: "2027"

execute:
  execute_notebooks: cache
  timeout: 300
  stderr_output: error

bibtex_bibfiles: [book/references.bib]

parse:
  myst_enable_extensions: [amsmath, colon_fence, dollarmath, smartquotes]

html:
  favicon: book/_static/icon.svg
  # Where your students read the book. If set, `check` and the feedback link to its sections.
  baseurl: ""
  extra_footer: >-
    Text and figures are under <a href="https://creativecommons.org/licenses/by-sa/4.0/">CC BY-SA 4.0</a>
    and code under the MIT licence. The recordings keep their own licences: see Credits.

sphinx:
  recursive_update: true
  extra_extensions: [sphinx_exercise, sphinx_proof, sphinx.ext.autodoc, sphinx.ext.napoleon]
  local_extensions:
    unmix_book: book/_ext
  config:
    # "self-study" folds out each lab's answers. "class" leaves them out.
    unmix_edition: self-study
    include_patterns: [book/*.md]
    language: en
    html_static_path: [book/_static]
    html_css_files: [unmix.css, print.css]
    html_js_files: [players.js]
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      logo:
        text: Unmix
    html_context:
      default_mode: auto
    html_copy_source: false
    bibtex_default_style: plain
    bibtex_reference_style: author_year
    default_role: code
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_attr_annotations: false
    napoleon_use_param: false
    napoleon_use_rtype: false
    toc_object_entries: false
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    math_eqref_format: "({number})"
    mathjax3_config:
      tex:
        macros:
          E: ['\mathrm{E}\{#1\}', 1]
          bs: '\mathbf{s}'
          bx: '\mathbf{x}'
          by: '\mathbf{y}'
          bz: '\mathbf{z}'
          bw: '\mathbf{w}'
