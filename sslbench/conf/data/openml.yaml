# Any OpenML dataset: data=openml data.id=1489
source: openml
id: null
target: null  # the class column, if it is not OpenML's default one
