format: jb-book
root: book/index
parts:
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
  - caption: Beyond
    chapters:
      - file: notebooks/14_your_own_data
  - caption: Reference
    chapters:
      - file: book/running
      - file: book/simulation
      - file: book/names
      - file: book/formats
      - file: book/command
      - file: book/cluster
      - file: book/api
      - file: book/speed
      - file: book/limits
      - file: book/glossary
