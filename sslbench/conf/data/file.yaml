# Your own table: data=file data.path=mine.csv data.target=label
source: file
path: null  # CSV or other text, a workbook, parquet or ARFF
target: null  # the class column; a row where it is blank is unlabelled
unlabeled: null  # what else marks an unlabelled row; null: ?, NA, NULL, NaN and the like
header: true  # false: the first row is data, and the columns are 1, 2, ... or last
group: null  # rows that share this column's value, such as a customer's, are held out together

drop: []  # columns not to learn from
categorical: []  # columns whose numbers are categories
numeric: []  # columns of numbers that were taken for categories or identifiers
text_model: null  # a sentence-embedding model, by its name or folder; null: n-grams

encoding: utf-8
sheet: null  # of a workbook; null: the one that has the target column
decimal: null  # point or comma, if the file does not show which
dates: null  # day-first or month-first, if the file does not show which
