// Distributed arithmetic, one output after another, a bit of each input a cycle. Bits that count
// as negative are inverted and the total starts at a constant that makes up for it, so all is
// unsigned. The source holds the inputs.
module integer_dct (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic              inverse,
  input  logic signed [5:0] x0,
  input  logic signed [5:0] x1,
  input  logic signed [5:0] x2,
  input  logic signed [5:0] x3,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [5:0] y0,
  output logic signed [5:0] y1,
  output logic signed [5:0] y2,
  output logic signed [5:0] y3
);
  // For each row: 64 for rounding, the sizes of the negative entries, and 32 times what all four
  // sizes lack of 256.
  localparam logic [79:0] Start = {
    10'd471, 10'd452, 10'd499, 10'd352, 10'd759, 10'd192, 10'd759, 10'd64
  };

  function automatic logic [9:0] add(input logic [9:0] p, q);
    logic carry;
    carry = 1'b0;
    for (int i = 0; i < 10; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry  = (p[i] & q[i]) | ((p[i] ^ q[i]) & carry);
    end
  endfunction

  logic [8:0] total_q, term;
  logic [9:0] total;
  logic [5:0] place;
  logic [3:0] bits;
  logic [2:0] bit_q, row_q;
  logic [1:0] n19, n36;
  logic       clear, first, top, flat, odd, inner, a, b, c, d;

  assign out_valid = row_q[2];
  assign in_ready  = out_valid && out_ready;
  assign clear     = out_valid || !in_valid;

  // The bit is counted in Johnson's code, and the rows in Gray's, so that they go 0, 1, 3, 2.
  assign place = {bit_q[2] && !bit_q[1], bit_q[1] && !bit_q[0], bit_q[2] && bit_q[0],
                  bit_q[1] && !bit_q[2], bit_q[0] && !bit_q[1], !bit_q[0] && !bit_q[2]};
  assign first = place[0];
  assign top   = place[5];
  assign bits  = {&(x3 | ~place), &(x2 | ~place), &(x1 | ~place), &(x0 | ~place)};

  // a and c count 83 or 64, and b and d count 36 or 64.
  assign inner = row_q[1] != row_q[0];
  assign flat  = !inverse && !row_q[0];
  assign odd   = !inverse && row_q[0];

  always @* begin
    if (inverse) begin
      a = (inner ? bits[3] : bits[1]) ^ row_q[0];
      b = (inner ? bits[1] : bits[3]) ^ row_q[1];
      c = bits[0];
      d = bits[2] ^ inner;
    end else begin
      a = row_q[1] ? !bits[1] : bits[0];
      b = row_q[1] ? bits[0] : bits[1];
      c = row_q[1] ? bits[2] ^ !row_q[0] : bits[3] ^ row_q[0];
      d = row_q[1] ? bits[3] ^ row_q[0] : bits[2] ^ row_q[0];
    end
    {a, b, c, d} = {a, b, c, d} ^ {4{top}};
  end

  logic [6:0] low;

  logic [1:0] p, q;

  // Sums of up to two times 19 and two times 36, and then the number of times 64.
  assign n19 = {a && c && odd, (a && !flat) != (c && odd)};
  assign n36 = {b && d && odd, (b && !flat) != (d && odd)};
  assign low = 7'(add(10'({n19[1], n19[0], 1'b0, n19[1], |n19, n19[0]}),
                      10'({n36, 1'b0, n36, 2'b00})));
  assign p     = {a && c, a != c};
  assign q     = {b && d && flat, (b && flat) != (d && !odd)} | {1'b0, low[6]};
  assign term  = {3'(add(10'(p), 10'(q))), low[5:0]};
  assign total = add(first ? Start[10*{inverse, row_q[1:0]}+:10] : 10'(total_q), 10'(term));

  // The rounded total has an offset of 64.
  assign y2 = {!total_q[7], total_q[7] != total_q[6] ? total_q[5:1] : {5{total_q[7]}}};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  always_ff @(posedge step_clk) begin
    bit_q   <= clear ? 3'd0 : {bit_q[1:0], !bit_q[2]};
    row_q   <= clear ? 3'd0 : top ? {row_q[1] && !row_q[0], row_q[0], !row_q[1]} : row_q;
    total_q <= total[9:1];
  end

  latch_word #(6) row0 (.clk, .en(first && row_q[1:0] == 2'd1), .d(y2), .q(y0));
  latch_word #(6) row1 (.clk, .en(first && row_q[1:0] == 2'd3), .d(y2), .q(y1));
  latch_word #(6) row3 (.clk, .en(first && row_q[1:0] == 2'd2), .d(y2), .q(y3));
endmodule

// Latches that are open in the second half of a cycle in which `en` is high.
module latch_word #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic         en,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  logic open;
  assign open = !clk && en;
  always_latch if (open) q = d;
endmodule
