name: allrep
study: sslae
source: openml
id: 40708
rows: 3772
features: 29
nominal: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24, 26, 27, 28]
class_rows: [3648, 52, 38, 34]
family: thyroid
target_leak: false
copy: exact
credit: Garavan Institute and J. Ross Quinlan; UCI Thyroid Disease
notes: The source stores the six measurements as arbitrary codes, not as their values.
