// A feedback shift register counts with no carry, a cycle late so that flops clear it. The two ages
// that matter are decoded ahead of time, a gate at a time. That takes many more flops.
module watchdog_timer (
  input  logic clk,
  input  logic rst,
  input  logic kick,
  output logic early,
  output logic late
);
  // The register holds `Start` at age 1, and the other two values at ages 97 and 996.
  localparam logic [9:0] Start = 10'b0000011110;
  localparam logic [9:0] Opening = 10'b0100110010, Nearly = 10'b1011111111;

  logic [9:0] age_q, next;
  logic [4:0] opening_q, nearly_q;
  logic [1:0] opens_n_q, ends_n_q;
  logic       fresh_q, running_q, settled_q, last, open_q, quiet;

  // Stored inverted, which saves gates.
  logic last_n_q;

  assign last = ~last_n_q;

  assign quiet = !rst && !kick;
  assign next  = {~age_q[8:0], age_q[9] ^ age_q[6]};

  // A decode that began before a restart is stale, and `settled_q` stops it.
  always_ff @(posedge clk) begin
    fresh_q   <= !quiet || last;
    running_q <= quiet && !last;
    settled_q <= quiet && !fresh_q && !last;
    age_q     <= (Start & (next | {10{!running_q}})) | (~Start & next & {10{!fresh_q}});

    for (int i = 0; i < 5; i++) begin
      opening_q[i] <= age_q[2*i+:2] == Opening[2*i+:2];
      nearly_q[i]  <= age_q[2*i+:2] == Nearly[2*i+:2];
    end

    opens_n_q <= ~{&opening_q[4:2], &opening_q[1:0] && settled_q};
    ends_n_q  <= ~{&nearly_q[4:2], &nearly_q[1:0] && settled_q && quiet};
    last_n_q  <= ~(ends_n_q == 2'd0 && quiet);
    open_q    <= (open_q || opens_n_q == 2'd0) && settled_q;
    early     <= !rst && kick && !(open_q && settled_q);
    late      <= quiet && last;
  end
endmodule
