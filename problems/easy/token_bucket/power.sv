// The chain of borrows sees a cost only during a request. A refill leaves the low three bits alone,
// and seldom reaches the top three, so each has its own clock gate. Two enables come late.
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
  logic [5:0] asked;
  logic [1:0] eights_q;
  logic [2:0] top_q, units_q;
  logic       borrow, carry, full;

  assign tokens = {top_q, eights_q, units_q};
  assign asked  = cost & {6{request}};

  always @* begin
    borrow = 1'b0;
    for (int i = 0; i < 6; i++) begin
      flips[i] = asked[i] ^ borrow;
      borrow   = (asked[i] && borrow) || (flips[i] && !tokens[i]);
    end
    flips[7:6] = {borrow && !tokens[6], borrow};
  end

  assign grant = request && (!flips[7] || tokens[7]);
  assign left  = tokens ^ (flips & {{5{grant}}, 3'b111});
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

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic eights_clk, units_clk, top_clk;

  assign eights_clk = clk || !(rst || refill || request);
  assign units_clk  = eights_clk || !(full || grant);
  assign top_clk    = eights_clk || !(rst || grant || refill && &eights_q);

  always_ff @(posedge eights_clk) eights_q <= full ? 2'd1 : filled[4:3];
  always_ff @(posedge top_clk) top_q <= full ? 3'd6 : filled[7:5];
  always_ff @(posedge units_clk) units_q <= full ? 3'd0 : filled[2:0];
endmodule
