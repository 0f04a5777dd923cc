name: japanesevowels
paper_name: JapaneseVowels
study: sslae
source: openml
id: 976
rows: 9961
features: 14
class_rows: [8347, 1614]
positive_rows: 1614
family: japanesevowels
target_leak: false
copy: exact
credit: Mineichi Kudo, Jun Toyama, Masaru Shimbo; UCI KDD archive; binarised by OpenML
