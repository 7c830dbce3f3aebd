// Four short stages: compare pairs of bits, join the pairs, apply the modes, and pick the entry.
// Mode 3's mask is stored beside the bound, and clock gates replace enables. It takes many flops.
module pmp_checker (
  input  logic       clk,
  input  logic       rst,
  input  logic [1:0] op,
  input  logic [1:0] index,
  input  logic [7:0] value,
  input  logic [7:0] address,
  input  logic       two_words,
  input  logic [1:0] access,
  input  logic       machine,
  output logic       out_valid,
  output logic [3:0] entry,
  output logic       allowed
);
  logic [7:0] cared;
  logic [4:0] pinning, first_below, last_below;
  logic [3:0] granted, open_q;
  logic [2:0] valid_q, machine_q;
  logic [1:0] pair_q;

  // Stored inverted, which saves gates.
  logic [3:0] granted_n_q;

  assign granted = ~granted_n_q;

  assign {pinning[4], first_below[0], last_below[0]} = 3'b000;
  assign out_valid = valid_q[2];

  always @* for (int b = 0; b < 8; b++) cared[b] = !(&(value | (8'hff << b)));

  always_ff @(posedge clk) begin
    valid_q   <= rst ? 3'd0 : {valid_q[1:0], op == 2'd1};
    machine_q <= {machine_q[1:0], machine};
    pair_q    <= {pair_q[0], two_words};
  end

  // The number in a name is that of its rank. `closed_q` is a copy of the lock for the
  // clock gate, and `frozen_q` also knows of a lock on the entry above.
  for (genvar i = 0; i < 4; i++) begin : g_entry
    logic [7:0] bound_q, bound_n_q, free_q, less, more;
    logic [3:1] less1_q, most1_q, equal1_q, aligned1_q;
    logic [2:0] rights_q;
    logic [1:0] mode_q, mode1_q;
    logic       locked_q, frozen_q, closed_q, configures, first1_q, last1_q, equal0_q, aligned0_q;
    logic       right1_q, trusted1_q, permitted2_q, ranged2_q, hit2_q, whole2_q;
    logic       first2_q, last2_q, first, last;

    assign configures = op == 2'd2 && index == 2'(i);
    assign pinning[i] = configures && value[7] && value[4:3] == 2'd1 && !locked_q;

    logic bound_en_l, bound_clk;
    always_latch if (!clk) bound_en_l = rst || (op == 2'd3 && index == 2'(i) && !frozen_q);
    assign bound_clk = clk & bound_en_l;

    logic mode_en_l, mode_clk;
    always_latch if (!clk) mode_en_l = rst || (configures && !closed_q);
    assign mode_clk = clk & mode_en_l;

    always_ff @(posedge clk) begin
      locked_q <= !rst && (locked_q || (configures && value[7]));
      closed_q <= !rst && (closed_q || (configures && value[7]));
      frozen_q <= !rst && (frozen_q || (configures && value[7]) || pinning[i+1]);
    end

    always_ff @(posedge bound_clk) begin
      bound_q   <= rst ? 8'd0 : value;
      bound_n_q <= rst ? 8'hff : ~value;
      free_q    <= rst ? 8'd0 : ~cared;
    end

    always_ff @(posedge mode_clk) begin
      mode_q   <= rst ? 2'd0 : value[4:3];
      rights_q <= {value[2], &value[1:0], value[0]};
    end

    assign less = ~address & bound_q;
    assign more = address & bound_n_q;

    always_ff @(posedge clk) begin
      for (int p = 1; p < 4; p++) begin
        less1_q[p]    <= less[2*p+1] || (less[2*p] && (!address[2*p+1] || bound_q[2*p+1]));
        most1_q[p]    <= more[2*p+:2] == 2'd0;
        equal1_q[p]   <= (less[2*p+:2] | more[2*p+:2]) == 2'd0;
        aligned1_q[p] <= ((less[2*p+:2] | more[2*p+:2]) & ~free_q[2*p+:2]) == 2'd0;
      end
      first1_q   <= less[1] || (!more[1] && bound_q[0] && (two_words || !address[0]));
      last1_q    <= less[1] || (!more[1] && bound_q[0] && !two_words && !address[0]);
      equal0_q   <= !less[1] && !more[1] && (two_words || (!less[0] && !more[0]));
      aligned0_q <= free_q[1] || (!less[1] && !more[1]);
      mode1_q    <= mode_q;
      right1_q   <= |(rights_q & {access == 2'd2, access[0], access == 2'd0});
      trusted1_q <= machine && !locked_q;

      first2_q <= less1_q[3] || (most1_q[3] && less1_q[2])
          || (&most1_q[3:2] && (less1_q[1] || (most1_q[1] && first1_q)));
      last2_q  <= less1_q[3] || (most1_q[3] && less1_q[2])
          || (&most1_q[3:2] && (less1_q[1] || (most1_q[1] && last1_q)));
      hit2_q   <= mode1_q[1]
               && ((mode1_q[0] && &{aligned1_q, aligned0_q}) || &{equal1_q, equal0_q});

      ranged2_q    <= mode1_q == 2'd1;
      whole2_q     <= mode1_q[1] && (mode1_q[0] || !pair_q[0]);
      permitted2_q <= right1_q || trusted1_q;

      open_q[i]      <= !(hit2_q || (ranged2_q && (first || last)));
      granted_n_q[i] <= ~(permitted2_q && ((hit2_q && whole2_q) || (ranged2_q && first && last)));
    end

    assign first_below[i+1] = first2_q;
    assign last_below[i+1]  = last2_q;
    assign first            = !first_below[i] && first2_q;
    assign last             = !last_below[i] && last2_q;
  end

  logic [3:0] reached;

  assign reached = {&open_q[2:0], &open_q[1:0], open_q[0], 1'b1};
  assign entry   = ~open_q & reached;
  assign allowed = |(granted & reached) || (&open_q && machine_q[2]);
endmodule
