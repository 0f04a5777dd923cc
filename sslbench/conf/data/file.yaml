# Your own table: data=file data.path=mine.csv data.target=label
source: file
path: null  # CSV, TSV, xlsx, parquet or ARFF
target: null  # the class column; a row where it is blank or ? is unlabelled

drop: []  # columns not to learn from
categorical: []  # columns whose numbers are names
numeric: []  # columns of numbers that were taken for names or identifiers

encoding: utf-8
sheet: null  # of a workbook; null: the one that has the target column
decimal: null  # point or comma, if the file does not show which
dates: null  # day-first or month-first, if the file does not show which
