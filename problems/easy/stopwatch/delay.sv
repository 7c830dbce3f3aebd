// The lowest bit counts at once. Each field above it changes at most every other cycle, so its
// successor waits in flops, and two more flops choose between the two at the output. That takes
// over 30 flops.
module stopwatch (
  input  logic       clk,
  input  logic       rst,
  input  logic       tick,
  input  logic       start_stop,
  input  logic       clear,
  output logic       running,
  output logic [2:0] tens,
  output logic [3:0] ones,
  output logic [3:0] tenths
);
  logic [9:0] now, held_n_q, held, next_n_q, next;
  logic [2:0] due, take_q, keep_n_q, keep;
  logic       live, odd_q, nine_q;

  // Stored inverted, which saves gates.
  assign next = ~next_n_q;
  assign held = ~held_n_q;
  assign keep = ~keep_n_q;

  // The fields are the tens, the ones, and the top three bits of the tenths.
  function automatic logic [9:0] spread(input logic [2:0] f);
    spread = {{3{f[2]}}, {4{f[1]}}, {3{f[0]}}};
  endfunction

  function automatic logic [2:0] next_of_five(input logic [2:0] n);
    next_of_five = {&n[1:0], ^n[1:0], !n[0] && !n[2]};
  endfunction

  // With neither chosen, the field is zero.
  assign now                  = (held & spread(keep)) | (next & spread(take_q));
  assign {tens, ones, tenths} = {now, odd_q};

  assign live = !rst && !clear;
  assign due  = {3{tick && running && odd_q}} & {held[2] && nine_q, held[2], 1'b1};

  always_ff @(posedge clk) begin
    running  <= !rst && running != start_stop;
    odd_q    <= live && odd_q != (tick && running);
    take_q   <= {3{live}} & due;
    keep_n_q <= ~({3{live}} & ~due);
    held_n_q <= ~now;
    nine_q   <= held[6] && held[3];

    next_n_q[2:0] <= ~next_of_five(held[2:0]);
    next_n_q[6:3] <= ~{held[3] ? next_of_five(held[6:4]) : held[6:4], !held[3]};
    next_n_q[9:7] <= ~({held[7] ? {held[8], held[9:8] == 2'd0} : held[9:8], !held[7]});
  end
endmodule
