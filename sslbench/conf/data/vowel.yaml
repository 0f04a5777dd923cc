name: vowel
study: sslae
source: pmlb
id: vowel
rows: 990
features: 13
nominal: [0, 1, 2]
class_rows: [90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90]
family: vowel
target_leak: false
copy: exact
credit: David Deterding, Mahesan Niranjan, Tony Robinson; Peter Turney; UCI
notes: OpenML 307 lacks the first column, Train or Test.
