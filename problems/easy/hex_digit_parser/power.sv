// A letter's value is its low three bits plus one, and an 8. The carries of that increment also
// rule out the letter G. They lie on the longest path.
module hex_digit_parser (
  input  logic [7:0] char_code,
  output logic       is_digit,
  output logic [3:0] value
);
  logic [7:0] c;
  logic [2:1] carry;
  logic       decimal, letter;

  assign c     = char_code;
  assign carry = {c[6] && c[0] && c[1], c[6] && c[0]};

  assign value[0] = (c[0] || c[6]) && !carry[1];
  assign value[1] = (c[1] || carry[1]) && !carry[2];
  assign value[2] = c[2] || carry[2];
  assign value[3] = c[3] || c[6];

  assign decimal  = c[5] && c[4] && !(c[3] && (c[2] || c[1]));
  assign letter   = !c[4] && !c[3] && (c[2] || c[1] || c[0]);
  assign is_digit = !(c[7] || (carry[2] && c[2])) && (c[6] ? letter : decimal);
endmodule
