format: jb-book
root: book/index
parts:
  - caption: At a glance
    chapters:
      - file: book/ten_minutes
      - file: book/results
      - file: book/gallery
  - caption: Links
    numbered: 1
    chapters:
      - file: notebooks/01_building_links
      - file: notebooks/02_running_lammps
      - file: notebooks/03_checking_topology
      - file: notebooks/04_writhe
      - file: notebooks/05_shortcuts
      - file: notebooks/06_classifying_links
      - file: notebooks/07_length_heat_and_noise
      - file: notebooks/08_chirality
  - caption: Knots
    numbered: 1
    chapters:
      - file: notebooks/09_five_knots
      - file: notebooks/10_knots_that_fool_polynomials
      - file: notebooks/11_250_knots
      - file: notebooks/12_locating_knots
  - caption: Beyond
    numbered: 1
    chapters:
      - file: notebooks/13_does_it_learn_topology
      - file: notebooks/14_your_own_data
  - caption: Reference
    chapters:
      - file: book/running
      - file: book/publishing
      - file: book/simulation
      - file: book/names
      - file: book/classifier
      - file: book/formats
      - file: book/command
      - file: book/cluster
      - file: book/api
      - file: book/speed
      - file: book/limits
      - file: book/glossary
      - file: book/bibliography
