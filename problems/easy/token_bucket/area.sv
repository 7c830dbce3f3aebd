// One ripple chain of borrows also makes the comparison, and a grant flips the bits that it marks.
// A refill overflows just when 192 or more are left, which two bits show. The steps follow each
// other.
module token_bucket (
  input  logic       clk,
  input  logic       rst,
  input  logic       refill,
  input  logic       request,
  input  logic [5:0] cost,
  output logic       grant,
  output logic [7:0] tokens
);
  logic [7:0] flips, left, filled;
  logic       borrow, carry, full;

  always @* begin
    borrow = 1'b0;
    for (int i = 0; i < 6; i++) begin
      flips[i] = cost[i] ^ borrow;
      borrow   = (cost[i] && borrow) || (flips[i] && !tokens[i]);
    end
    flips[7:6] = {borrow && !tokens[6], borrow};
  end

  assign grant = request && (!flips[7] || tokens[7]);
  assign left  = tokens ^ (flips & {8{grant}});
  assign full  = rst || (refill && &left[7:6]);

  always @* begin
    filled = left;
    carry  = refill;
    for (int i = 3; i < 7; i++) begin
      filled[i] = left[i] ^ carry;
      carry     = left[i] && carry;
    end
    filled[7] = left[7] || carry;
  end

  always_ff @(posedge clk) tokens <= full ? 8'd200 : filled;
endmodule
