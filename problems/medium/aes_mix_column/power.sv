// No registers. Only r0 is worked out in full, and the other bytes follow from their differences
// from it. The column and the direction are held at zero between offers, for a gate on each bit.
module aes_mix_column (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] column,
  input  logic        inverse,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [31:0] mixed
);
  function automatic logic [7:0] twice(input logic [7:0] b);
    twice = {b[6:0], 1'b0} ^ (8'h1b & {8{b[7]}});
  endfunction

  logic [7:0] s0, s1, s2, s3, near, across, total, r0_r2, r1_r3, r0_r1, r0, r1;
  logic back;
  assign back = inverse && in_valid;

  assign {s0, s1, s2, s3} = in_valid ? column : 32'd0;
  assign near = s0 ^ s1;
  assign across = s0 ^ s2;
  assign total = across ^ (s1 ^ s3);

  assign r0_r2 = twice(total) ^ across;
  assign r1_r3 = twice(total) ^ (s1 ^ s3);
  assign r0_r1 = near ^ twice((r0_r2 | {8{!back}}) & (across | {8{back}}));
  assign r0 = s2 ^ (s1 ^ s3) ^ twice((r0_r1 | {8{!back}}) & (near | {8{back}}));
  assign r1 = r0 ^ r0_r1;
  assign mixed = {r0, r1, r0 ^ r0_r2, r1 ^ r1_r3};

  assign out_valid = in_valid;
  assign in_ready = out_ready;
endmodule
